package page

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestShownOutputMayDifferOnlyInIDsAndAges(t *testing.T) {
	g := NewWithT(t)
	shown := []string{"revision 2, attempt x7k2m9qv4d", "...", "shop-3fa81c20d9e7   45s   baseline"}
	g.Expect(firstMissing(shown, "revision 2, attempt bbbbbbbbbb\nmore\nshop-000000000000 2m3s baseline\n")).To(BeEmpty())
	g.Expect(firstMissing(shown, "revision 3, attempt bbbbbbbbbb\nshop-000000000000 2m3s baseline\n")).To(Equal(shown[0]))
	g.Expect(firstMissing(shown, "shop-000000000000 2m3s baseline\nrevision 2, attempt bbbbbbbbbb\n")).To(Equal(shown[2]))
}

func TestBlockThatNothingWouldCheckIsAnError(t *testing.T) {
	g := NewWithT(t)
	steps, err := stepsOf("Run:\n```sh\necho a\n```\n```text\na\n```\n")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(steps).To(Equal([]step{{line: 2, commands: []string{"echo a"}, shown: []string{"a"}}}))
	_, err = stepsOf("```bash\necho a\n```\n")
	g.Expect(err).To(MatchError(ContainSubstring("nothing would check it")))
}

func TestAPageMayLeaveWordsOut(t *testing.T) {
	g := NewWithT(t)
	shown := []string{"web-w542624f92-f9np8 [....] ... since 5s"}
	g.Expect(firstMissing(shown, "web-bbbbbbbbbb-ccccc [....] is not Ready since 1m2s\n")).To(BeEmpty())
	g.Expect(firstMissing(shown, "web-bbbbbbbbbb-ccccc [##..] is not Ready since 1m2s\n")).To(Equal(shown[0]))
	g.Expect(firstMissing(shown, "web-bbbbbbbbbb-ccccc [....] is not Ready\n")).To(Equal(shown[0]))
}

func TestCommandsInACommentAreRunToo(t *testing.T) {
	steps, err := stepsOf("<!-- sh\nbreak it\n-->\n<!-- a remark -->\n```sh\nmend it\n```\n")
	NewWithT(t).Expect(steps, err).To(Equal([]step{{line: 1, commands: []string{"break it"}}, {line: 5, commands: []string{"mend it"}}}))
}
