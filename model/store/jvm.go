package store

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The recorder and the reader judge a run directory by the same rules, since older recorders had none of these.

// LauncherLogs names the GC logs and flight recordings in a run directory that are not the program's. A launcher
// starts a JVM of its own with the same options, which has fallen silent before the program's JVM begins.
func LauncherLogs(dir fs.FS) (names []string) {
	firstRecord, profiled := firstRecordTime(dir)
	if !profiled {
		return nil
	}
	gcLogs, _ := fs.Glob(dir, "gc*.log") // the patterns are valid
	recordings, _ := fs.Glob(dir, "*.jfr")
	all, lives := slices.Concat(gcLogs, recordings), map[string]life{}
	programStart := int64(0)
	for i, name := range all {
		lifeOf := lifeInRecording
		if i < len(gcLogs) {
			lifeOf = lifeInGCLog
		}
		if lives[name] = lifeOf(dir, name); lives[name].start <= firstRecord {
			programStart = max(programStart, lives[name].start)
		}
	}
	// A JVM that crashes leaves no recording, so without GC logs only its records tell of it.
	if len(gcLogs) == 0 && firstRecord != math.MaxInt64 {
		programStart = max(programStart, firstRecord-int64(shortestStartUp))
	}
	return slices.DeleteFunc(all, func(name string) bool { return lives[name].end == 0 || lives[name].end >= programStart })
}

// shortestStartUp is less than a JVM needs to start a recording, and more than a record is stamped late.
const shortestStartUp = 300 * time.Millisecond

// A life runs from a JVM's first sign to its last, in nanoseconds since 1970. It is zero if a file does not tell.
type life struct{ start, end int64 }

var firstTime = regexp.MustCompile(`\n1,(\d{19})\r?\n`)

// firstRecordTime gives the latest of all times for a profile without records.
func firstRecordTime(dir fs.FS) (at int64, profiled bool) {
	head := readPart(dir, "times.csv", 0, 256)
	if row := firstTime.FindSubmatch(head); row != nil {
		at, err := strconv.ParseInt(string(row[1]), 10, 64)
		return at, err == nil
	}
	return math.MaxInt64, bytes.Count(head, []byte("\n")) == 1
}

var gcStamp = regexp.MustCompile(`(?m)^\[(\d{4}-[^\]]+)\]`)

func lifeInGCLog(dir fs.FS, name string) life {
	const part, layout = 4096, "2006-01-02T15:04:05.000-0700"
	first := gcStamp.FindSubmatch(readPart(dir, name, 0, part))
	last := gcStamp.FindAllSubmatch(readPart(dir, name, -part, part), -1)
	if first == nil || last == nil {
		return life{}
	}
	start, startErr := time.Parse(layout, string(first[1]))
	end, endErr := time.Parse(layout, string(last[len(last)-1][1]))
	if startErr != nil || endErr != nil {
		return life{}
	}
	return life{start.UnixNano(), end.UnixNano()}
}

// lifeInRecording walks the headers of the chunks.
func lifeInRecording(dir fs.FS, name string) (found life) {
	const sizeAt, startAt, durationAt, headerBytes = 8, 32, 40, 48
	for offset := int64(0); offset >= 0; {
		header := readPart(dir, name, offset, headerBytes)
		if len(header) < headerBytes || !bytes.HasPrefix(header, []byte("FLR\x00")) {
			break
		}
		field := func(at int) int64 { return int64(binary.BigEndian.Uint64(header[at:])) }
		if field(sizeAt) < headerBytes {
			return life{}
		}
		if offset == 0 {
			found.start = field(startAt)
		}
		found.end, offset = field(startAt)+field(durationAt), offset+field(sizeAt)
	}
	return found
}

var (
	// After a line that the program left open, only a bare stack tells the JVM's message from a quotation of it.
	uncaught = regexp.MustCompile(`(?m)^Exception in thread "main" (.*)|Exception in thread "main" (.*)\n\tat `)
	fatal    = regexp.MustCompile(`(?m)^# (?:A fatal error has been detected by the Java Runtime Environment:[#\s]*(.*)|` +
		`(There is insufficient memory for the Java Runtime Environment).*)`)
)

// JVMFailure says how a JVM failed, by the end of the output in a run directory, or nothing. Its launcher's exit
// status may not tell: before v5, that of TornadoVM's is 0.
func JVMFailure(dir fs.FS) string {
	const searched, quoted = 256 << 10, 200
	excerpt := func(text []byte) string {
		return strings.ToValidUTF8(string(bytes.TrimSpace(text[:min(len(text), quoted)])), "")
	}
	for _, name := range []string{"stdout.log", "stderr.log"} {
		end := readPart(dir, name, -searched, searched)
		if bytes.Contains(end, []byte("Java Runtime Environment")) {
			if found := fatal.FindSubmatch(end); found != nil {
				return "the JVM crashed: " + excerpt(slices.Concat(found[1], found[2]))
			}
		}
		if bytes.Contains(end, []byte("Exception in thread")) {
			if found := uncaught.FindSubmatch(end); found != nil {
				return "the program ended with an uncaught exception: " + excerpt(slices.Concat(found[1], found[2]))
			}
		}
	}
	return ""
}

// readPart gives what a plain file has at an offset, which counts from its end if it is negative.
func readPart(dir fs.FS, name string, offset int64, size int) []byte {
	info, err := fs.Stat(dir, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := dir.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	random, seekable := file.(io.ReaderAt)
	if !seekable {
		return nil
	}
	if offset < 0 {
		offset = max(info.Size()+offset, 0)
	}
	part := make([]byte, min(int64(size), info.Size()))
	n, _ := random.ReadAt(part, offset) // a short file has less to tell
	return part[:n]
}
