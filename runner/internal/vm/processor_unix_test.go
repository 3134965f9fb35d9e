//go:build unix

package vm

import (
	"time"

	"golang.org/x/sys/unix"
)

func processorTime() (_ time.Duration, known bool) {
	var used unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used)
	return time.Duration(used.Nano()), err == nil
}
