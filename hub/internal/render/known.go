package render

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"weak"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A large manifest, such as a CRD, is in several revisions and in every cluster's work. It is parsed and held once, for as long as any
// object has it.

// largeManifest is the size from which that saves more than it costs.
const largeManifest = 4096

// form is what objects with the same manifest share. A pointer to its content keeps all of it.
type form struct {
	content unstructured.Unstructured
	raw     []byte
}

type formKey [sha256.Size]byte

// forms has a weak.Pointer[form] for each formKey.
var forms sync.Map

// knownForm returns nil if no object has that manifest.
func knownForm(raw []byte) *form {
	if len(raw) < largeManifest {
		return nil
	}
	if known, found := forms.Load(formKey(sha256.Sum256(raw))); found {
		return known.(weak.Pointer[form]).Value()
	}
	return nil
}

// knowAs lets knownForm find a form by one way of writing it.
func (f *form) knowAs(raw []byte) {
	if len(raw) < largeManifest {
		return
	}
	key, pointer := formKey(sha256.Sum256(raw)), weak.Make(f)
	forms.Store(key, pointer)
	runtime.AddCleanup(f, func(key formKey) { forms.CompareAndDelete(key, pointer) }, key)
}
