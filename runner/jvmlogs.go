package runner

import (
	"os"
	"os/exec"

	"github.com/pulsereport/pulsereport/runner/internal/jvm"
	"github.com/pulsereport/pulsereport/runner/internal/rundir"
)

// switchOnLogs has every JVM of the program write the logs that the plan asks for, if any.
func (r *run) switchOnLogs(command *exec.Cmd, dir string) error {
	profiled := r.dir.Manifest.Collect == ""
	wanted := jvm.Logs{Profile: profiled, Bytecodes: r.Bytecodes && profiled, GC: r.GCLog, Flight: r.FlightRecording}
	if wanted == (jvm.Logs{}) {
		return nil
	}
	options, notes := jvm.Options(os.Getenv(jvm.Variable), dir, wanted)
	command.Env = append(command.Environ(), jvm.Variable+"="+options)
	r.dir.Note(notes...)
	r.closers = append(r.closers, func() error {
		notes, err := jvm.Gather(dir, r.dir.File(rundir.StdoutName), wanted)
		r.dir.Note(notes...)
		return err
	})
	return nil
}
