package sample

import (
	"maps"
	"os/exec"
	"slices"
	"testing"
	"time"
)

func TestAThreadBearsTheNameThatItSetsLate(t *testing.T) {
	c := newCapture()
	program, _ := NewProgram(c.Writer)
	defer program.Close()
	if !program.threads.scheduled {
		t.Skip("skipped: this kernel times threads only in ticks")
	}
	command := exec.Command("sh", "-c", `while read name; do printf "$name" > /proc/self/comm; echo; done`)
	names, _ := command.StdinPipe()
	done, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	program.Follow(command.Process.Pid, time.Now())
	rename := func(name string) {
		_, _ = names.Write([]byte(name + "\n"))
		_, _ = done.Read(make([]byte, 1))
		// A thread's time is brought up to date when it goes to sleep.
		time.Sleep(10 * time.Millisecond)
		program.Sample()
	}
	rename("inherited")
	rename("own")
	program.threads.release(time.Now())
	rename("much later")
	program.Finish()
	_ = names.Close()
	_ = command.Wait()
	got := slices.Collect(maps.Keys(c.values(t)))
	if !slices.Contains(got, "cpu.time own") || !slices.Contains(got, "cpu.time much later") {
		t.Errorf("the signals are %q", got)
	}
}
