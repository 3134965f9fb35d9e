package kernelfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestALogOfTheJoinedTextNamesTheUsersLines(t *testing.T) {
	f, err := load(t, sample)
	if err != nil {
		t.Fatal(err)
	}
	text := f.variants[1].source.Text
	for line, want := range map[string]string{
		"#define WIDTH 2": "defines:1:5", "one": "k.cl:1:5", "header": "h.h:3:5", "three": "k.cl:3:5",
	} {
		log := fmt.Sprintf("<kernel>:%d:5", slices.Index(strings.Split(text, "\n"), line)+1)
		if got := inUsersFiles(log, text); !strings.HasSuffix(got, want) {
			t.Errorf("%s is at %s, want %s", line, got, want)
		}
	}
}
