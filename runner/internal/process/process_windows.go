package process

import (
	"os"
	"os/exec"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A family is a job object, which Windows ends when our handle to it closes, even in a crash.
type family struct{ job windows.Handle }

func (f *family) open() (err error) {
	if f.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

// Close ends whatever is left in the job.
func (f *family) Close() { _ = windows.CloseHandle(f.job) }

func (f *family) start(command *exec.Cmd) error {
	if err := command.Start(); err != nil {
		return err
	}
	// This fails only for a program that has ended already.
	return command.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(f.job, windows.Handle(handle)) })
}

// end kills the job. Windows does not say whether anything was in it.
func (f *family) end() bool {
	_ = windows.TerminateJobObject(f.job, 1)
	return false
}

func exitOf(state *os.ProcessState) Exit { return Exit{Status: state.ExitCode()} }

// ownTime is not measured on Windows, and so never advances.
func ownTime() time.Duration { return 0 }

// peakResident is not measured on Windows.
func peakResident(*os.ProcessState) int64 { return 0 }
