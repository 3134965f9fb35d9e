//go:build !unix

package vm

import "time"

func processorTime() (_ time.Duration, known bool) { return 0, false }
