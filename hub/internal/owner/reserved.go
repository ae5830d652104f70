package owner

import (
	"encoding/hex"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Reserved is what a work lacks of its revision while Jobs run or its parts are filled. Its attempt was checked against the others when
// it began, and is not checked again, so those objects are as good as sent. It is stored on the work, so later builds must read it.
type Reserved struct {
	Objects render.IDs `json:"objects,omitempty"`
	// Contents has that of each which another rollout may share.
	Contents render.IDs `json:"contents,omitempty"`
}

// maxContents keeps the record within what Kubernetes allows of annotations. With more, nothing is shared until it has been sent.
const maxContents = 4000

// Reserve takes the claims of a revision, and those of a work that has part of it.
func Reserve(wanted, sent render.Claims) Reserved {
	var objects, contents []string
	for id, claim := range wanted {
		if _, found := sent[id]; found || claim.Neutral {
			continue
		}
		objects = append(objects, id)
		if !claim.Released {
			contents = append(contents, contentID(claim))
		}
	}
	if len(contents) > maxContents {
		contents = nil
	}
	return Reserved{Objects: render.ListIDs(objects), Contents: render.ListIDs(contents)}
}

func contentID(claim render.Claim) string { return hex.EncodeToString(claim.Content[:5]) }

// reserverOf returns another work that has yet to be sent an object and could not share it as a claim wants it, or nil.
func (c Cluster) reserverOf(id string, claim render.Claim) *Holding {
	if c.Own.role(id) != lacks {
		return nil
	}
	for _, other := range c.others {
		shares := !claim.Released && other.Reserved.Contents.Has(contentID(claim))
		// Two that have both reserved it must not wait for each other.
		outranked := c.Own != nil && c.Own.Reserved.Objects.Has(id) && seniority(c.Own, other) < 0
		if other.Reserved.Objects.Has(id) && !shares && !outranked {
			return other
		}
	}
	return nil
}
