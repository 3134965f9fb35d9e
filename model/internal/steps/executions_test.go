package steps

import (
	"fmt"
	"strings"
	"testing"
)

func TestOfExecutions(t *testing.T) {
	// A letter is an execution of that graph; below it stands its step, s for set-up or p for partial.
	for _, c := range []struct{ what, marker, graphs, want string }{
		{"a plan", "", "abcabcabc", "000111222"},
		{"one pass", "", "abc", "000"},
		{"set-up", "", "xyaaaz", "ss012s"},
		{"killed after the first graph", "", "abcabcabca", "000111222p"},
		{"killed before the last graph", "", "abcabcabcab", "000111222pp"},
		{"killed in the second step", "", "abcda", "0000p"},
		{"a graph twice a step", "", "abbabbabb", "000111222"},
		{"a graph around another", "", "babbabbab", "000111222"},
		{"a loop of varying length", "c", "aacaaaacac", "0001111122"},
		{"plans one after another", "", "aaabbb", "012012"},
		{"the last graph only after the prompt", "", "abababcabc", "0011222333"},
		{"a warm-up of another graph", "", "wwaaaaaa", "ss012345"},
		{"an unrelated phase", "a", "aaaabb", "0123ss"},
	} {
		var sequence []int32
		for _, graph := range c.graphs {
			sequence = append(sequence, graph)
		}
		marker := int32(-1)
		if c.marker != "" {
			marker = int32(c.marker[0])
		}
		stepOf, _ := OfExecutions(sequence, marker)
		if got := strings.NewReplacer("-1", "s", "-2", "p", " ", "", "[", "", "]", "").Replace(fmt.Sprint(stepOf)); got != c.want {
			t.Errorf("%s: %s gives %s, want %s", c.what, c.graphs, got, c.want)
		}
	}
}
