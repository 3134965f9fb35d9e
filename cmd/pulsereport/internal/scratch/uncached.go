package scratch

import (
	"io"
	"os"
)

// cachedBytes is how much of a file is written before the system is told that it need not keep it in memory.
const cachedBytes = 16 << 20

// Uncached writes a file that nobody is about to read. Gigabytes of it would otherwise push other files out of
// the system's cache, and take fresh memory for every page, which costs more than making their text.
func Uncached(file *os.File) io.Writer { return &uncached{file: file} }

type uncached struct {
	file  *os.File
	fresh int
}

func (u *uncached) Write(data []byte) (int, error) {
	n, err := u.file.Write(data)
	if u.fresh += n; u.fresh >= cachedBytes {
		u.fresh = 0
		releaseCache(u.file)
	}
	return n, err
}
