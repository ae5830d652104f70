package work

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnAnswerIsKeptWhileEachPassAsksForIt(t *testing.T) {
	g := NewWithT(t)
	var memo Memo
	worked := 0
	ask := func(key string) int {
		return remember(&memo, key, func() int {
			worked++
			return worked
		})
	}
	g.Expect([]int{ask("kept"), ask("dropped"), ask("kept")}).To(Equal([]int{1, 2, 1}))
	memo.sweep()
	ask("kept")
	memo.sweep()
	g.Expect([]int{ask("kept"), ask("dropped")}).To(Equal([]int{1, 3}))
}
