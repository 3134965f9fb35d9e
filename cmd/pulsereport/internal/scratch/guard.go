package scratch

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// A Guard removes a command's temporary files when it ends, also by a signal. While it stands, the readers,
// libraries and tools that the command uses have their temporary files in a directory of its own.
type Guard struct {
	// lock is never released after a signal, so that nothing new is made.
	lock    sync.Mutex
	drafts  []string
	dir     *Dir
	restore func()
	signals chan os.Signal
	stop    func()
}

// NewGuard starts to watch. A process has one at a time.
func NewGuard() *Guard {
	g := &Guard{signals: make(chan os.Signal, 1)}
	g.lock.Lock()
	defer g.lock.Unlock()
	for _, ending := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(ending) {
			signal.Notify(g.signals, ending)
		}
	}
	g.stop = sync.OnceFunc(func() {
		signal.Stop(g.signals)
		close(g.signals)
	})
	go g.watch()
	// Most commands need no temporary file, and one that does says itself why it cannot make it.
	if dir, err := New(); err == nil {
		g.dir, g.restore = dir, redirect(dir.Path)
	}
	return g
}

func redirect(dir string) (restore func()) {
	variable := "TMPDIR"
	if runtime.GOOS == "windows" {
		variable = "TMP"
	}
	// Neither the name nor the path can hold what would make these calls fail.
	before, wasSet := os.LookupEnv(variable)
	_ = os.Setenv(variable, dir)
	if !wasSet {
		return func() { _ = os.Unsetenv(variable) }
	}
	return func() { _ = os.Setenv(variable, before) }
}

// watch tidies up, and then lets the signal do what it would have done, so that a shell's loop ends too.
func (g *Guard) watch() {
	received, open := <-g.signals
	if !open {
		return
	}
	g.lock.Lock()
	g.tidy()
	signal.Reset(received)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(received.(syscall.Signal)))
}

func (g *Guard) tidy() {
	for _, draft := range g.drafts {
		_ = os.Remove(draft) // it may have been moved into its place
	}
	if g.dir != nil {
		g.restore()
		g.dir.Remove()
	}
	g.drafts, g.dir = nil, nil
}

// Create makes a file that lasts only if it is renamed.
func (g *Guard) Create(path string) (*os.File, error) {
	g.lock.Lock()
	defer g.lock.Unlock()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		g.drafts = append(g.drafts, path)
	}
	return file, err
}

// Whole does something that a signal must not cut in two.
func (g *Guard) Whole(do func() error) error {
	g.lock.Lock()
	defer g.lock.Unlock()
	return do()
}

// Close removes what is left, and stops watching. It may be called again.
func (g *Guard) Close() {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.tidy()
	g.stop()
}
