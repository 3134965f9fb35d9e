package text

import (
	"io"
	"strings"
	"testing"
)

func TestBombsAreRefusedEarly(t *testing.T) {
	for fill, cause := range map[string]string{"\n": "lines for each", "\r": "lines for each", "x": "times its size"} {
		// A zstd header, and blocks that each stand for 128 KiB of one byte.
		bomb := "\x28\xb5\x2f\xfd\x00\x58" + strings.Repeat("\x02\x00\x10"+fill, 10_000)
		unpacked, err := unpack(strings.NewReader(bomb))
		if err != nil {
			t.Fatal(err)
		}
		if read, err := io.Copy(io.Discard, unpacked); err == nil || !strings.Contains(err.Error(), cause) || read > 300<<20 {
			t.Errorf("%q: the error is %v, after %d bytes", fill, err, read)
		}
		unpacked.release()
	}
}
