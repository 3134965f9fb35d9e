package scratch

import (
	"errors"
	"path/filepath"
	"sync"

	"golang.org/x/sys/windows"
)

// TryLock takes a directory or gives [ErrHeld]. Unlock is never nil.
// Windows locks no directories, so a file that nobody else can open, and that goes with its handle, stands in.
func TryLock(dir string) (unlock func(), err error) {
	name, err := windows.UTF16PtrFromString(filepath.Join(dir, ".pulsereport.lock"))
	if err != nil {
		return func() {}, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS,
		windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		err = ErrHeld
	}
	if err != nil {
		return func() {}, err
	}
	return sync.OnceFunc(func() { _ = windows.CloseHandle(handle) }), nil
}
