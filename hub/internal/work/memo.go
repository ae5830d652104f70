package work

// Memo holds what has been worked out about one rollout, each answer under a key that names all it depends on. So
// nothing is ever invalidated, and a restart needs none of it. The zero value is empty. It is not for concurrent use.
type Memo struct {
	// Each kind of question has a type of key of its own.
	entries map[any]*entry
}

type entry struct {
	value any
	used  bool
}

// remember returns the answer under a key, and works it out if there is none.
func remember[K comparable, V any](m *Memo, key K, workOut func() V) V {
	known := m.entries[key]
	if known == nil {
		known = &entry{value: workOut()}
		if m.entries == nil {
			m.entries = map[any]*entry{}
		}
		m.entries[key] = known
	}
	known.used = true
	// Only a nil interface fails this, and the zero value stands for that.
	value, _ := known.value.(V)
	return value
}

// sweep lets go of what has not been asked for since the last sweep.
func (m *Memo) sweep() {
	for key, known := range m.entries {
		if !known.used {
			delete(m.entries, key)
		}
		known.used = false
	}
}

// lastAnswer is a memo of one entry. It is part of the remembered thing that the question is about, so it lasts as long
// as that does, also through a pass that does not ask.
type lastAnswer[K comparable, V any] struct {
	known bool
	key   K
	value V
}

func (l *lastAnswer[K, V]) to(key K, workOut func() V) V {
	if !l.known || l.key != key {
		*l = lastAnswer[K, V]{known: true, key: key, value: workOut()}
	}
	return l.value
}
