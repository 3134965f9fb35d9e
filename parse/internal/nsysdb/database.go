package nsysdb

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A database is an SQLite file that is trusted with nothing: only plain columns of plain tables are read.
type database struct {
	*sqlite3.Conn
	tables map[string]bool
}

func open(path string) (*database, error) {
	if err := checkLength(path); err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=ro&immutable=1"}
	if !strings.HasPrefix(address.Path, "/") {
		address.Path, address.Opaque = "", address.EscapedPath()
	}
	conn, err := sqlite3.OpenFlags(address.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return nil, damaged(err)
	}
	db := &database{Conn: conn, tables: map[string]bool{}}
	if err = conn.Exec("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON"); err == nil {
		err = db.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0", func(row *sqlite3.Stmt) error {
			db.tables[row.ColumnText(0)] = true
			return nil
		})
	}
	if err != nil {
		return nil, errors.Join(damaged(err), conn.Close())
	}
	return db, nil
}

// checkLength compares the file with the number of pages in its header.
func checkLength(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var header [100]byte
	if _, err := io.ReadFull(file, header[:]); err != nil {
		return fmt.Errorf("the database is cut off within its header; %s", again)
	}
	page := int64(binary.BigEndian.Uint16(header[16:]))
	if page == 1 {
		page = 1 << 16
	}
	if whole := page * int64(binary.BigEndian.Uint32(header[28:])); info.Size() < whole {
		return fmt.Errorf("the database is cut off: it has %d of its %d bytes; %s", info.Size(), whole, again)
	}
	return nil
}

const again = "copy or export it again"

func damaged(err error) error {
	if code := sqlite3.ErrorCode(0); errors.As(err, &code) {
		return fmt.Errorf("the database is damaged (%w); %s", err, again)
	}
	return err
}

func (db *database) query(sql string, each func(*sqlite3.Stmt) error) error {
	row, _, err := db.Prepare(sql)
	if err != nil {
		return err
	}
	defer func() { _ = row.Close() }() // it only repeats the last step's error
	for row.Step() {
		if err := each(row); err != nil {
			return err
		}
	}
	return row.Err()
}

// A row gives its cells in the order of the names that were asked for.
type row struct{ *sqlite3.Stmt }

// number gives a cell's integer, and whether it holds one.
func (r row) number(column int) (int64, bool) {
	return r.ColumnInt64(column), r.ColumnType(column) == sqlite3.INTEGER
}

// scan reads columns by name, since their order varies. A table that is absent has no rows, and a name that
// ends in "?" may be absent too.
func (db *database) scan(table string, columns []string, each func(row) error) error {
	if !db.tables[table] {
		return nil
	}
	present := map[string]bool{}
	// This list leaves out generated columns, which could compute anything.
	err := db.query("PRAGMA table_info("+table+")", func(r *sqlite3.Stmt) error {
		present[r.ColumnText(1)] = true
		return nil
	})
	if err != nil {
		return damaged(err)
	}
	selected := make([]string, len(columns))
	for i, column := range columns {
		switch name, optional := strings.CutSuffix(column, "?"); {
		case present[name]:
			selected[i] = sqlite3.QuoteIdentifier(name)
		case optional:
			selected[i] = "NULL"
		default:
			return fmt.Errorf("the table %s has no column %s, so this is not a layout of Nsight Systems that is read",
				table, name)
		}
	}
	return damaged(db.query("SELECT "+strings.Join(selected, ", ")+" FROM "+table, func(r *sqlite3.Stmt) error {
		return each(row{r})
	}))
}
