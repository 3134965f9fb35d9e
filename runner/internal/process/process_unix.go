//go:build unix

package process

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

const (
	// grace is how long a program that was asked to end may take. A JVM writes its flight recording then.
	grace = 3 * time.Second
	// markName is the environment variable by which children are found that left the program's group.
	markName = "PULSEREPORT_RUN"
	// guardName is the name under which this executable acts as a guard.
	guardName = "pulsereport-guard"
)

// The guard is chosen before main runs, so that it works in every executable that uses this package.
func init() {
	if len(os.Args) == 2 && os.Args[0] == guardName {
		guard(os.Args[1])
		os.Exit(0)
	}
}

// guard ends the family if the recorder dies, which closes the guard's input. The
// input holds the number of the group; a recorder that ends well kills the guard.
func guard(mark string) {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	_ = os.Stdout.Close() // tells the recorder that the guard stands
	input, _ := io.ReadAll(os.Stdin)
	group, _ := strconv.Atoi(string(input))
	(&family{group: group, mark: mark}).end()
}

// A family is a process group, and the processes that carry its mark.
type family struct {
	group   int
	mark    string
	guard   *exec.Cmd
	toGuard io.Writer
	// members gives the start time of each process that was once found, since an orphan may show no other tie.
	members map[int]string
}

func (f *family) open() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	f.mark = markName + "=" + rand.Text()
	f.guard = &exec.Cmd{Path: self, Args: []string{guardName, f.mark}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	var inErr error
	f.toGuard, inErr = f.guard.StdinPipe()
	ready, outErr := f.guard.StdoutPipe()
	if err := cmp.Or(inErr, outErr, f.guard.Start()); err != nil {
		return fmt.Errorf("cannot start the process that cleans up after a crash: %w", err)
	}
	// Waiting keeps the guard's start-up out of the measurement.
	_, err = io.Copy(io.Discard, ready)
	return err
}

// Close dismisses the guard.
func (f *family) Close() {
	_ = f.guard.Process.Kill() // it has no other way to end
	_ = f.guard.Wait()
}

func (f *family) start(command *exec.Cmd) error {
	command.Env = append(command.Environ(), f.mark)
	// A session of its own has no terminal, so a prompt fails instead of stopping the program for good.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(command.SysProcAttr)
	if err := command.Start(); err != nil {
		return err
	}
	f.group = command.Process.Pid
	_, _ = io.WriteString(f.toGuard, strconv.Itoa(f.group)) // without it, the guard still has the mark
	return nil
}

// end asks the family to end and then kills it. It reports whether any of it was left.
func (f *family) end() bool {
	if !f.signal(syscall.SIGTERM) {
		return false
	}
	const poll = 10 * time.Millisecond
	for deadline := time.Now().Add(grace); f.signal(0) && time.Now().Before(deadline); {
		time.Sleep(poll)
	}
	for deadline := time.Now().Add(time.Second); f.signal(syscall.SIGKILL) && time.Now().Before(deadline); {
		time.Sleep(poll)
	}
	return true
}

// signal reports whether it reached a process.
func (f *family) signal(s syscall.Signal) (reached bool) {
	for _, target := range f.targets() {
		reached = syscall.Kill(target, s) == nil || reached
	}
	return reached
}

func exitOf(state *os.ProcessState) Exit {
	if status, known := state.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return Exit{Status: 128 + int(status.Signal()), Signal: status.Signal().String()}
	}
	return Exit{Status: state.ExitCode()}
}

// ownTime is the processor time that this process has used, without its children.
func ownTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// peakResident gives 0 where the figure may be ours: Linux starts a child's peak at its parent's.
func peakResident(state *os.ProcessState) int64 {
	usage, known := state.SysUsage().(*syscall.Rusage)
	if !known {
		return 0
	}
	peak := int64(usage.Maxrss) //nolint:unconvert // it has 32 bits on some machines
	if runtime.GOOS == "darwin" {
		return peak
	}
	var own syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &own) != nil || usage.Maxrss <= own.Maxrss {
		return 0
	}
	return peak << 10
}
