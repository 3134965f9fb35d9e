package runner

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"github.com/pulsereport/pulsereport/runner/internal/logs"
)

const (
	// mostConnections bounds those that are open at once. Further ones wait until a silent one has been closed.
	mostConnections = 512
	// mostRecordBytes is far above a record of a thousand tasks, and mostPendingBytes bounds all that are under way.
	mostRecordBytes, mostPendingBytes = 16 << 20, 512 << 20
	// readAheadBytes is how much of a connection is read before its turn.
	readAheadBytes = 64 << 10
	// orderPatience is how long a connection holds up those after it, which keeps one program's records in order.
	orderPatience = 200 * time.Millisecond
	// silence is how long a connection may stay silent while others wait for its place, or once the run is to end.
	silence = time.Second
	// lastCall is how long records may still arrive once the run is to end.
	lastCall = 5 * time.Second
)

// serve accepts connections until the end, and after it for as long as some are waiting.
func (r *reception) serve(ending context.Context, socket *net.TCPListener) error {
	linger := func() { _ = socket.SetDeadline(time.Now().Add(orderPatience)) } // Accept reports a broken socket
	overdue, expire := context.WithCancel(context.Background())
	defer expire()
	defer context.AfterFunc(ending, func() { linger(); time.AfterFunc(lastCall, expire) })()
	var readers sync.WaitGroup
	defer readers.Wait()
	places := make(chan struct{}, mostConnections)
	previous := make(chan struct{})
	close(previous)
	for {
		places <- struct{}{}
		if ending.Err() != nil {
			linger()
		}
		socketEnd, err := socket.Accept()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		if overdue.Err() != nil {
			r.cutShort.Store(true)
			_ = socketEnd.Close()
			return nil
		}
		c := &connection{Conn: socketEnd, reception: r, ending: ending, overdue: overdue}
		c.crowded = func() bool { return len(places) == mostConnections }
		turn, next := previous, make(chan struct{})
		previous = next
		readers.Go(func() {
			defer func() { _ = c.Close(); <-places }()
			c.receive(turn, sync.OnceFunc(func() { close(next) }))
		})
	}
}

// A connection is one sender. A fault ends only that connection, and what it left unfinished is kept as unread.
type connection struct {
	net.Conn
	*reception
	ending, overdue context.Context
	crowded         func() bool
	splitter        logs.Splitter
	// counted is this connection's part of the reception's pending bytes.
	counted int
}

// receive reads a connection to its end. All of them wait out their patience side by side, so that any number of
// silent ones delay a record only once.
func (c *connection) receive(turn <-chan struct{}, pass func()) {
	defer pass()
	defer func() { c.pending.Add(-int64(c.counted)) }()
	buffer := make([]byte, 16<<10)
	var ahead []byte
	var err error
	arrival, deadline := time.Now(), time.Now().Add(orderPatience)
	for err == nil && len(ahead) < readAheadBytes {
		var n int
		if n, err = c.readUntil(buffer, deadline); n > 0 {
			ahead, arrival = append(ahead, buffer[:n]...), time.Now()
		}
	}
	<-turn
	fits := c.take(ahead, arrival)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		pass()
		err = nil
	}
	defer time.AfterFunc(orderPatience, pass).Stop()
	for fits && err == nil {
		var n int
		n, err = c.readUntil(buffer, time.Now().Add(silence))
		arrival = time.Now()
		fits = c.take(buffer[:n], arrival)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			if err == nil && c.overdue.Err() != nil {
				c.cutShort.Store(true)
				break
			}
		} else if !c.giveUp() {
			err = nil
		}
	}
	if rest := c.splitter.Rest(); fits && len(rest) > 0 {
		c.relay.Add(rest, arrival)
	}
}

func (c *connection) readUntil(buffer []byte, deadline time.Time) (int, error) {
	_ = c.SetReadDeadline(deadline) // Read reports a broken connection
	return c.Read(buffer)
}

// giveUp decides on a connection that is silent, and notes what closing it may lose.
func (c *connection) giveUp() bool {
	ended := c.ending.Err() != nil
	switch {
	case !ended && !c.crowded():
		return false
	case c.splitter.Unfinished():
		c.unfinished.Add(1)
	case !ended:
		c.evicted.Add(1)
	}
	return true
}

// take passes on the records that the data completes. It reports whether the one under way is within the limits.
func (c *connection) take(data []byte, arrival time.Time) bool {
	if len(data) == 0 {
		return true
	}
	c.lastArrival.Store(int64(arrival.Sub(c.dir.Manifest.Start)))
	if c.received.Add(int64(len(data))) > c.MaxBytes {
		c.splitter = logs.Splitter{}
	} else if pieces := c.splitter.Split(data); len(pieces) > 0 {
		c.relay.Add(pieces, arrival)
	}
	all := c.pending.Add(int64(c.splitter.Pending() - c.counted))
	if c.counted = c.splitter.Pending(); c.counted > mostRecordBytes || all > mostPendingBytes && c.counted > readAheadBytes {
		c.oversized.Add(1)
		return false
	}
	return true
}
