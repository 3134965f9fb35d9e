package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sort"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"
)

// parts takes the place of the library's archive, and keeps each part as it is.
type parts map[string]*bytes.Buffer

func (p parts) Create(name string) (io.Writer, error) {
	p[name] = new(bytes.Buffer)
	return p[name], nil
}

func (parts) AddFS(fs.FS) error { return errors.ErrUnsupported }
func (parts) Close() error      { return nil }

// writeArchive writes the workbook's parts in the order of their names, each sheet with its body. The library
// writes streamed sheets and content types in map order, so that equal workbooks would differ.
func writeArchive(w io.Writer, file *excelize.File, bodies map[string]*body) error {
	written := parts{}
	file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return written })
	types := file.ContentTypes.Defaults
	sort.Slice(types, func(i, j int) bool { return types[i].Extension < types[j].Extension })
	if err := file.Write(io.Discard); err != nil {
		return err
	}
	// One compressor serves all parts: each takes a megabyte.
	compressor, err := flate.NewWriter(nil, 1)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	for _, name := range slices.Sorted(maps.Keys(written)) {
		part, err := archive.Create(name)
		if err != nil {
			return err
		}
		if rows := bodies[name]; rows != nil {
			err = rows.insertInto(part, written[name].Bytes())
		} else {
			_, err = written[name].WriteTo(part)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
