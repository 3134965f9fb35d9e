package text

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Scratch gives a private directory that lasts until Close.
func (s *Source) Scratch() (dir string, err error) {
	if s.scratch == "" {
		if s.scratch, err = os.MkdirTemp("", "pulsereport-"); err != nil {
			return "", fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return s.scratch, nil
}

// File gives the absolute path of the content, for random access or for another program. Packed or piped input is
// copied to a file that lasts until Close, as is one whose name lacks the ending.
func (s *Source) File(ending string) (string, error) {
	if s.Path != "" && s.unpacked.packed == nil && strings.HasSuffix(s.Path, ending) {
		return filepath.Abs(s.Path)
	}
	dir, err := s.Scratch()
	if err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(dir, "input"+ending))
	if err == nil {
		_, err = io.Copy(file, s.Binary())
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.Name, err)
	}
	return filepath.Abs(file.Name())
}
