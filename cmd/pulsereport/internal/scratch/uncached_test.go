package scratch

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestAnUncachedFileKeepsAllThatWasWritten(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "large"))
	if err != nil {
		t.Fatal(err)
	}
	out, piece := Uncached(file), bytes.Repeat([]byte("0123456"), cachedBytes/10)
	for range 4 {
		if _, err := out.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(file.Name()); err != nil || !bytes.Equal(got, bytes.Repeat(piece, 4)) {
		t.Errorf("%d of %d bytes came back, or other ones: %v", len(got), 4*len(piece), err)
	}
	if _, err := out.Write(piece); err == nil {
		t.Error("a failure to write is not passed on")
	}
}
