//go:build !linux

package scratch

import "os"

func releaseCache(*os.File) {}
