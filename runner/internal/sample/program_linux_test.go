package sample

import (
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pulsereport/pulsereport/model"
)

// script has a grandchild that fills 32 MiB and writes them, then a child that only computes, and ends at rest.
const script = `(dd if=/dev/zero of=/dev/null bs=32M count=1 2>/dev/null; :); awk 'BEGIN { for (i = 0; i < 5e6; i++) s += i }'; sleep 0.3; :`

// sampleScript gives the signals of the script, and what the kernel says that it used.
func sampleScript(t *testing.T, adjust func(*Program, *Writer)) (map[string][]float64, *syscall.Rusage) {
	runtime.LockOSThread()
	c := newCapture()
	program, _ := NewProgram(c.Writer)
	defer program.Close()
	adjust(program, c.Writer)
	command, began := exec.Command("sh", "-c", script), time.Now()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	program.Follow(command.Process.Pid, began)
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for len(program.IDs()) > 0 {
		time.Sleep(2 * time.Millisecond)
		program.Sample()
	}
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	program.Finish()
	return c.values(t), command.ProcessState.SysUsage().(*syscall.Rusage)
}

func wantSum(t *testing.T, signals map[string][]float64, name string, low, high float64) {
	t.Helper()
	sum := 0.0
	for _, value := range signals[name] {
		sum += value
	}
	if sum < low || sum > high {
		t.Errorf("%s sums to %.0f, want %.0f to %.0f", name, sum, low, high)
	}
}

func TestSamplesOfAProgramAndItsChildrenAddUpToTheKernelsTotals(t *testing.T) {
	for name, adjust := range map[string]func(*Program, *Writer){
		"this kernel":      func(*Program, *Writer) {},
		"a plainer kernel": func(p *Program, _ *Writer) { p.listsChildren, p.threads.scheduled = false, false },
	} {
		t.Run(name, func(t *testing.T) {
			var listsChildren bool
			signals, usage := sampleScript(t, func(p *Program, w *Writer) { adjust(p, w); listsChildren = p.listsChildren })
			used, faults := float64(usage.Utime.Nano()+usage.Stime.Nano()), float64(usage.Minflt)
			wantSum(t, signals, "cpu.time", used-4*clockTick, used+clockTick)
			wantSum(t, signals, "page-faults.minor", 0.9*faults, faults)
			wantSum(t, signals, "io.written", 32<<20, 33<<20)
			if listsChildren {
				wantSum(t, signals, "context-switches", 3, float64(usage.Nvcsw+usage.Nivcsw)+10)
				if len(signals["memory.resident"]) == 0 || slices.Max(signals["memory.resident"]) < 1<<20 {
					t.Errorf("resident memory is %v", signals["memory.resident"])
				}
				wantSum(t, signals, "cpu.time awk", used/10, used)
			}
		})
	}
}

// Virtual machines have no hardware events, but the kernel's own are inherited and read alike.
func TestCountersCoverTheProgramAndItsChildren(t *testing.T) {
	signals, usage := sampleScript(t, func(p *Program, w *Writer) {
		p.hardware.close()
		var notes []string
		if p.hardware, notes = openHardware(w, []event{{"task-clock", unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_TASK_CLOCK}}); notes != nil {
			t.Skip("skipped:", notes)
		}
	})
	used := float64(usage.Utime.Nano() + usage.Stime.Nano())
	wantSum(t, signals, "task-clock", used/2, used*4)
}

func TestCountersThatTakeTurnsAreScaled(t *testing.T) {
	var c eventCount
	if whole, half, none := c.advance(100, 10, 10), c.advance(150, 20, 15), c.advance(150, 30, 15); whole != 100 || half != 100 || model.Measured(none) {
		t.Errorf("got %v, %v and %v; want 100, 100 and not measured", whole, half, none)
	}
}
