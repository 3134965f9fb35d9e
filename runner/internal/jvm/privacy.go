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

// privateEvents hold the environment, system properties, or the command lines of processes.
var privateEvents = []string{
	"InitialEnvironmentVariable", "InitialSystemProperty", "InitialSecurityProperty", "SecurityPropertyModification",
	"SystemProcess", "ProcessStart", "JVMInformation", "JavaAgent", "NativeAgent",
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

var echo = regexp.MustCompile(`^(?:NOTE: )?Picked up (?:JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|_JAVA_OPTIONS): `)

// HideEchoes overwrites the values of the variables that each JVM repeats in its output, which may hold passwords.
func HideEchoes(path string) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil //nolint:nilerr // a program may remove its own output
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	reader := bufio.NewReaderSize(file, chunkBytes)
	for offset := int64(0); ; {
		line, err := reader.ReadSlice('\n')
		if bytes.Contains(line[:min(len(line), 16)], []byte("Picked up")) {
			if start := len(echo.Find(line)); start > 0 {
				value := bytes.TrimRight(line[start:], "\r\n")
				cover := append([]byte("(not recorded)"), bytes.Repeat([]byte(" "), len(value))...)
				if _, err := file.WriteAt(cover[:len(value)], offset+int64(start)); err != nil {
					return err
				}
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
