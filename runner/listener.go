package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/runner/internal/logs"
	"github.com/pulsereport/pulsereport/runner/internal/rundir"
)

const (
	// mostConnections bounds those that are read at once. Further ones wait their turn.
	mostConnections = 32
	// mostRecordBytes is far above a record of a thousand tasks.
	mostRecordBytes = 16 << 20
	// connectionPatience is how long a connection may stay silent.
	connectionPatience = 10 * time.Second
	// orderPatience is how long a record waits for the connection before it, which keeps one program's records in order.
	orderPatience = 200 * time.Millisecond
	// lastCall is how long records that are under way may take once the run is to end.
	lastCall = time.Second
)

// A Listener receives TornadoVM's socket stream, one connection for each record, into a run directory.
type Listener struct {
	// Dir gets the run's directory.
	Dir string
	// Address is HOST:PORT. TornadoVM connects only over IPv4.
	Address string
	// Idle, unless 0, ends the run when nothing has arrived for so long.
	Idle time.Duration
	// MaxBytes bounds what is kept. More is still accepted, since a refused connection would fail the program.
	MaxBytes int64
	// Ready is told the address once connections are accepted.
	Ready func(*net.TCPAddr)
	// Progress is told of the run twice a second, and when it has ended.
	Progress func(Progress)
}

// A reception is a listener at work.
type reception struct {
	Listener
	dir   *rundir.Dir
	relay *logs.Relay
	// received counts bytes, and oversized the connections that were closed for a record's size.
	received, oversized atomic.Int64
	// lastArrival is in nanoseconds from the start.
	lastArrival atomic.Int64
}

// Receive records until the context is done or the idle time has passed.
func (l Listener) Receive(ctx context.Context) error {
	socket, err := net.Listen("tcp4", l.Address)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	manifest := rundir.Checkout(ctx, "")
	manifest.Listened = socket.Addr().String()
	r := &reception{Listener: l}
	if r.dir, err = rundir.Create(l.Dir, manifest); err == nil {
		r.relay, err = logs.CreateRelay(r.dir.Path, "TornadoVM", r.dir.Manifest.Start)
	}
	if err != nil {
		return fmt.Errorf("cannot record: %w", err)
	}
	ending, end := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- r.serve(ending, socket.(*net.TCPListener)); end() }()
	l.Ready(socket.Addr().(*net.TCPAddr))
	err = r.watch(ctx, ending)
	end()
	return r.conclude(cmp.Or(err, <-served, r.relay.Close()))
}

// watch keeps the files current until it is time to end.
func (r *reception) watch(interrupted, ending context.Context) error {
	ticker := time.NewTicker(min(upkeepPeriod, cmp.Or(r.Idle/4, upkeepPeriod)))
	defer ticker.Stop()
	for {
		if err := cmp.Or(r.relay.Flush(), r.dir.Save()); err != nil {
			return err
		}
		progress := r.progress()
		r.Progress(progress)
		if r.Idle > 0 && progress.Elapsed-time.Duration(r.lastArrival.Load()) >= r.Idle {
			return nil
		}
		select {
		case <-ticker.C:
		case <-interrupted.Done():
			return nil
		case <-ending.Done():
			return nil
		}
	}
}

func (r *reception) progress() Progress {
	return Progress{Dir: r.dir.Path, Records: r.relay.Tally().Records, Elapsed: time.Since(r.dir.Manifest.Start)}
}

// serve accepts connections until the end, and for a moment after it, to take those that were waiting.
func (r *reception) serve(ending context.Context, socket *net.TCPListener) error {
	linger := func() { _ = socket.SetDeadline(time.Now().Add(orderPatience)) } // Accept reports a broken socket
	defer context.AfterFunc(ending, linger)()
	var closing time.Time
	var readers sync.WaitGroup
	defer readers.Wait()
	places := make(chan struct{}, mostConnections)
	previous := make(chan struct{})
	close(previous)
	for {
		places <- struct{}{}
		if ending.Err() != nil {
			if closing = cmp.Or(closing, time.Now().Add(lastCall)); time.Now().Before(closing) {
				linger()
			}
		}
		connection, err := socket.Accept()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		turn, next := previous, make(chan struct{})
		previous = next
		readers.Go(func() {
			defer func() { _ = connection.Close(); <-places }()
			<-turn
			pass := sync.OnceFunc(func() { close(next) })
			defer pass()
			defer time.AfterFunc(orderPatience, pass).Stop()
			defer context.AfterFunc(ending, func() { time.AfterFunc(lastCall, func() { _ = connection.Close() }) })()
			r.read(connection)
		})
	}
}

// read takes a connection to its end. A fault ends only that connection, and what it left unfinished is kept as unread.
func (r *reception) read(connection net.Conn) {
	var splitter logs.Splitter
	buffer := make([]byte, 16<<10)
	for err := error(nil); err == nil; {
		var n int
		_ = connection.SetReadDeadline(time.Now().Add(connectionPatience)) // Read reports a broken connection
		n, err = connection.Read(buffer)
		arrival := time.Now()
		if n > 0 {
			r.lastArrival.Store(int64(arrival.Sub(r.dir.Manifest.Start)))
		}
		if n > 0 && r.received.Add(int64(n)) > r.MaxBytes {
			splitter = logs.Splitter{}
			continue
		}
		pieces := splitter.Split(buffer[:n])
		if err != nil {
			pieces = append(pieces, splitter.Rest()...)
		}
		if len(pieces) > 0 {
			r.relay.Add(pieces, arrival)
		}
		if splitter.Pending() > mostRecordBytes {
			r.oversized.Add(1)
			return
		}
	}
}

func (r *reception) conclude(fault error) error {
	tally := r.relay.Tally()
	if r.received.Load() == 0 && fault == nil {
		return errors.Join(RunFault{errors.New("nothing arrived, so no run was kept")}, r.dir.Discard())
	}
	if len(tally.Devices) > 0 {
		r.dir.Manifest.Device = new(strings.Join(tally.Devices, ", "))
	}
	noteUnread(r.dir, tally)
	var reason string
	switch {
	case fault != nil:
		reason = "the recorder failed: " + fault.Error()
	case r.received.Load() > r.MaxBytes:
		reason = fmt.Sprintf("%s arrived, and what came after the limit of %s was dropped",
			model.Bytes.Format(float64(r.received.Load())), model.Bytes.Format(float64(r.MaxBytes)))
	case r.oversized.Load() > 0:
		reason = fmt.Sprintf("records over the limit of %s were dropped (%d)", model.Bytes.Format(mostRecordBytes), r.oversized.Load())
	case tally.Records == 0:
		reason = "what arrived holds no profiler record"
	}
	if fault = cmp.Or(fault, r.dir.End(time.Now(), reason)); fault != nil {
		return fmt.Errorf("cannot record %s: %w", r.dir.Path, fault)
	}
	if reason != "" {
		return RunFault{errors.New(keptIncomplete(r.dir, reason))}
	}
	progress := r.progress()
	progress.Ended, progress.Notes = true, r.dir.Manifest.Notes
	r.Progress(progress)
	return nil
}
