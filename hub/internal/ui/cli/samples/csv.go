package samples

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/pkg/judge"
)

var columns = []string{"time", "cluster", "newEvents", "newTotal", "oldEvents", "oldTotal"}

// ReadCSV returns a file's rows in the order of time, each once. An error names the line.
func ReadCSV(from io.Reader) ([]Row, error) {
	text, err := document.ReadPlain(from, maxBytes)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = true
	reader.ReuseRecord = true
	t := table{extent: newExtent(), seen: map[place]numbered{}, spellings: map[string]int{}}
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if err := t.take(record, line); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if len(t.rows) == 0 {
		return nil, errors.New("there are no samples; give the header " + strings.Join(columns, ",") + " and a row for each")
	}
	slices.SortFunc(t.rows, byTime)
	return t.rows, nil
}

type numbered struct {
	judge.Counts
	line int
}

type table struct {
	// positions has each column's place among the header's width fields.
	positions []int
	width     int
	extent    extent
	seen      map[place]numbered
	// spellings has the first line of each cluster, by its plainest spelling.
	spellings map[string]int
	rows      []Row
}

func (t *table) take(record []string, line int) error {
	for i, field := range record {
		record[i] = strings.TrimSpace(field)
	}
	switch {
	case !slices.ContainsFunc(record, func(field string) bool { return field != "" }):
		return nil
	case t.positions == nil:
		return t.takeHeader(record)
	case len(record) != t.width:
		return fmt.Errorf("it has %d fields, but the header has %d", len(record), t.width)
	}
	row, err := t.parse(record)
	if err != nil {
		return err
	}
	at := place{row.Time, row.Cluster}
	if earlier, repeated := t.seen[at]; repeated && earlier.Counts != row.Counts {
		return fmt.Errorf("line %d has other counts for %s at the same time", earlier.line, row.Cluster)
	} else if repeated {
		return nil
	}
	if err := t.checkSpelling(row.Cluster, line); err != nil {
		return err
	}
	t.seen[at] = numbered{row.Counts, line}
	t.rows = append(t.rows, row)
	return t.extent.add(at)
}

// checkSpelling keeps a slip from making two clusters of one, which could then vouch for each other.
func (t *table) checkSpelling(cluster string, line int) error {
	if t.extent.clusters[cluster] {
		return nil
	}
	plain := strings.TrimRight(strings.ToLower(norm.NFKC.String(cluster)), ".")
	if earlier, found := t.spellings[plain]; found {
		return fmt.Errorf("cluster %+q is spelled another way on line %d", cluster, earlier)
	}
	t.spellings[plain] = line
	return nil
}

func (t *table) takeHeader(record []string) error {
	t.width = len(record)
	for _, column := range columns {
		named := func(field string) bool { return strings.EqualFold(field, column) }
		position := slices.IndexFunc(record, named)
		if position < 0 {
			return fmt.Errorf("the header has no column %s; the first line must be %s, with commas between", column, strings.Join(columns, ","))
		}
		if slices.ContainsFunc(record[position+1:], named) {
			return fmt.Errorf("the header has the column %s twice", column)
		}
		t.positions = append(t.positions, position)
	}
	return nil
}

func (t *table) parse(record []string) (Row, error) {
	stamp := record[t.positions[0]]
	// RFC 3339 allows a space or lower case, which Go's layout does not.
	end, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(stamp), " ", "T", 1))
	if err != nil {
		return Row{}, fmt.Errorf("time %.40q is not in RFC 3339 with a zone, as 2026-03-02T12:00:00Z is", stamp)
	}
	row := Row{Time: end.UTC(), Cluster: norm.NFC.String(record[t.positions[1]])}
	for i, count := range []*float64{&row.NewEvents, &row.NewTotal, &row.OldEvents, &row.OldTotal} {
		column, field := columns[i+2], record[t.positions[i+2]]
		*count, err = strconv.ParseFloat(field, 64)
		if err != nil {
			return Row{}, fmt.Errorf("%s %.40q is not a number such as 5400 or 2.5, with no separator of thousands", column, field)
		}
	}
	return row, row.validate()
}

// WriteCSV writes what ReadCSV reads back exactly.
func WriteCSV(to io.Writer, rows []Row) error {
	records := [][]string{columns}
	for _, row := range rows {
		record := []string{row.Time.Format(time.RFC3339Nano), row.Cluster}
		for _, count := range []float64{row.NewEvents, row.NewTotal, row.OldEvents, row.OldTotal} {
			record = append(record, strconv.FormatFloat(count, 'f', -1, 64))
		}
		records = append(records, record)
	}
	return csv.NewWriter(to).WriteAll(records)
}
