package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

// releaseCache starts to store the pages that were written, and frees those that are stored by now.
func releaseCache(file *os.File) {
	_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) // it is only advice
}
