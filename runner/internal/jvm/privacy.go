package jvm

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// settingsName is the file that keeps a flight recording fit to be shared. It is removed once the program has ended.
const settingsName = ".private.jfc"

// privateEvents hold the environment, system properties, or the command lines of processes and parts of them.
var privateEvents = []string{
	"InitialEnvironmentVariable", "InitialSystemProperty", "InitialSecurityProperty", "SecurityPropertyModification",
	"SystemProcess", "ProcessStart", "JVMInformation", "JavaAgent", "NativeAgent", "StringFlag", "StringFlagChanged",
}

// WriteSettings writes the file that the options of a flight recording name. Only Java 17 and later could
// switch events off in the option itself.
func WriteSettings(dir string) error {
	var settings strings.Builder
	settings.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<configuration version="2.0">` + "\n")
	for _, event := range privateEvents {
		settings.WriteString(`<event name="jdk.` + event + `"><setting name="enabled">false</setting></event>` + "\n")
	}
	settings.WriteString("</configuration>\n")
	return os.WriteFile(filepath.Join(dir, settingsName), []byte(settings.String()), 0o666)
}

var echo = regexp.MustCompile(`(?:NOTE: )?Picked up (JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS): `)

// HideEchoes overwrites the values of the variables that each JVM repeats in its output, which may hold passwords.
// The program's environment tells where a value of several lines ends.
func HideEchoes(path string, environment []string) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil //nolint:nilerr // a program may remove its own output
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	reader, finder := bufio.NewReaderSize(file, chunkBytes), echoFinder{environment: environment}
	for offset := int64(0); ; {
		line, err := reader.ReadSlice('\n')
		if start, end, note := finder.valueIn(bytes.TrimRight(line, "\r\n")); start < end {
			cover := append([]byte(note), bytes.Repeat([]byte(" "), end-start)...)
			if _, err := file.WriteAt(cover[:end-start], offset+int64(start)); err != nil {
				return err
			}
		}
		switch offset += int64(len(line)); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// An echoFinder follows a program's output line by line.
type echoFinder struct {
	environment []string
	// rest has the further lines of the value that was echoed last.
	rest []string
}

// valueIn gives the part of a line that repeats a variable, and what to write there.
func (f *echoFinder) valueIn(line []byte) (start, end int, note string) {
	const hidden = "(not recorded)"
	var found []int
	if bytes.Contains(line, []byte("Picked up ")) {
		found = echo.FindSubmatchIndex(line)
	}
	if found == nil {
		if len(f.rest) == 0 || !bytes.Contains(line, []byte(f.rest[0])) {
			return 0, 0, ""
		}
		f.rest = f.rest[1:]
		return 0, len(line), ""
	}
	var lines []string
	for _, entry := range f.environment {
		if value, isIt := strings.CutPrefix(entry, string(line[found[2]:found[3]])+"="); isIt {
			lines = strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
		}
	}
	at := -1
	if len(lines) > 0 {
		at = bytes.Index(line[found[1]:], []byte(lines[0]))
	}
	if f.rest = lines; at >= 0 {
		f.rest = lines[1:]
	}
	switch {
	case found[0] == 0:
		return found[1], len(line), hidden
	case at >= 0:
		// After other text the echo may stand inside a result, whose rest must stay readable.
		return found[1] + at, found[1] + at + len(lines[0]), hidden
	}
	f.rest = nil
	return 0, 0, ""
}
