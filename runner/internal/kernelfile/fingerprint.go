package kernelfile

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
)

// fingerprint stands for all that a step of the variant does. It is the same wherever the files lie, and whatever
// the checks and the number of steps.
func (v *variant) fingerprint() string {
	hash := sha256.New()
	write := func(values ...any) { _, _ = fmt.Fprintln(hash, values...) } // a hash takes every write
	for line := range strings.Lines(v.source.Text) {
		if !lineMark.MatchString(line) {
			write(line)
		}
	}
	write(strings.Fields(includeOption.ReplaceAllString(v.source.Options, "")), v.work)
	for _, b := range v.buffers {
		write(b.name, b.element.name, b.count, b.random, b.low, b.high, b.value, b.uploaded, b.downloaded)
		// A file that cannot be read fails the run when the buffer is filled.
		if file, err := os.Open(b.file); err == nil {
			_, _ = io.Copy(hash, file)
			_ = file.Close()
		}
	}
	for _, l := range v.launches {
		write(l.name, l.kernel, l.global, l.local, l.work)
		for _, a := range l.args {
			switch {
			case a.buffer != nil:
				write(a.buffer.name)
			case a.number != nil:
				write(a.number.ExactString(), a.as)
			default:
				write("local", a.localBytes)
			}
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
