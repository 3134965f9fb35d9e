package jfr

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/text"
)

// IsBinary reports whether head is the start of a recording.
func IsBinary(head []byte) bool { return bytes.HasPrefix(head, []byte("FLR\x00")) }

// findTool looks on the PATH, in JAVA_HOME, and beside the java that the PATH links to.
func findTool() (string, error) {
	candidates := []string{"jfr"}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		candidates = append(candidates, filepath.Join(home, "bin", "jfr"))
	}
	if java, err := exec.LookPath("java"); err == nil {
		if target, err := filepath.EvalSymlinks(java); err == nil {
			candidates = append(candidates, filepath.Join(filepath.Dir(target), "jfr"))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("a flight recording is read with the JDK's jfr tool, which is neither on the PATH nor in JAVA_HOME. " +
		"Install a JDK, or give the output of `jfr print --json --stack-depth 64 FILE` instead")
}

// readBinary has the JDK's tool print a copy of the recording, since the input may be compressed or a pipe.
func readBinary(source *text.Source) (*model.Run, error) {
	tool, err := findTool()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	copied, err := os.CreateTemp("", "pulsereport-*.jfr")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	defer func() { _ = os.Remove(copied.Name()) }()
	cut, err := copyWholeChunks(copied, source.Binary())
	if err = errors.Join(err, copied.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	run, err := runTool(tool, copied.Name(), source.Name)
	if err == nil && cut {
		run.Warn(model.DamagedRecord, 0, "the recording is cut off; its whole chunks are kept")
	}
	return run, err
}

// copyWholeChunks leaves out a last chunk that is cut, for which the tool would refuse the whole file.
func copyWholeChunks(to *os.File, from io.Reader) (cut bool, err error) {
	var whole int64
	for {
		// A chunk starts with the magic, a version and its own size.
		var header [16]byte
		n, err := io.ReadFull(from, header[:])
		if n == 0 && err == io.EOF {
			return false, nil
		}
		size := int64(binary.BigEndian.Uint64(header[8:]))
		if err == nil && (!IsBinary(header[:]) || size <= int64(len(header))) {
			err = io.EOF
		}
		if err == nil {
			_, err = io.CopyN(to, io.MultiReader(bytes.NewReader(header[:]), from), size)
		}
		switch {
		case err == nil:
			whole += size
		case err != io.EOF && err != io.ErrUnexpectedEOF:
			return false, err
		case whole == 0:
			return true, errors.New("the flight recording is cut off within its first chunk, which cannot be read in part; let the JVM end normally, or use `jcmd PID JFR.dump`")
		default:
			return true, to.Truncate(whole)
		}
	}
}

// runTool prints the events as JSON with their top frames, and then the samples' whole stacks.
func runTool(tool, path, name string) (run *model.Run, err error) {
	events := strings.Join(slices.Sorted(maps.Keys(handlers)), ",")
	asJSON := exec.Command(tool, "print", "--json", "--stack-depth", "1", "--events", events, path)
	err = readOutput(asJSON, path, name, func(output io.Reader) (err error) {
		// The JVM may print notices of its own first.
		printed := bufio.NewReader(output)
		if _, err := printed.ReadString('{'); err == nil {
			_ = printed.UnreadByte() // cannot fail after a read
		}
		run, err = readJSON(name, printed, false)
		return err
	})
	if err != nil || len(run.HotMethods) == 0 {
		return run, err
	}
	depth := strconv.Itoa(deepestStack)
	asText := exec.Command(tool, "print", "--stack-depth", depth, "--events", javaSample+","+nativeSample, path)
	err = readOutput(asText, path, name, func(output io.Reader) (err error) {
		run.CallTrees, err = readPrintedStacks(output)
		return err
	})
	if err != nil {
		run.CallTrees = nil
		run.Warn("not-measured", 0, "the samples' stacks could not be read, so they have no flame graph: %v", err)
	}
	return run, nil
}

// readOutput runs the tool on the copy at path of the file that the user knows by name.
func readOutput(command *exec.Cmd, path, name string, read func(io.Reader) error) error {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	readErr := read(output)
	if readErr != nil {
		_ = output.Close() // ends the tool, which has more to print
	}
	if err := command.Wait(); err != nil && readErr == nil {
		cause, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n")
		return fmt.Errorf("%s: `jfr print` failed (%v): %.300s", name, err, strings.ReplaceAll(cause, path, name))
	}
	return readErr
}
