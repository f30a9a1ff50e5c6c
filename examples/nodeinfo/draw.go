package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computekit/computekit/nodeinfo"
)

const (
	// rowWidth leaves room on the page for a cell's frame and a socket's.
	rowWidth = pageWidth - 8
	// mostUnnumbered keeps a bare count in a document from filling the screen.
	mostUnnumbered = 4096
)

// box is a frame with a title around some lines.
type box struct {
	title string
	lines []string
}

// picture is how one host is drawn.
type picture struct {
	digits   int // of the largest CPU number
	showDies bool
	owners   map[int]string // the mark to put beneath each CPU that has one
}

// draw shows each NUMA cell as a box around its sockets, and each core as its
// CPUs in brackets.
func draw(host nodeinfo.Info, owners map[int]string) string {
	p := picture{showDies: host.Dies != nil && *host.Dies > 1, owners: owners}
	hasCores := false
	for _, cell := range host.Topology {
		for _, c := range cell.CPUs {
			p.digits = max(p.digits, len(strconv.Itoa(c.ID)))
			hasCores = hasCores || c.Siblings.Len() > 0
		}
	}
	var boxes []box
	for _, cell := range host.Topology {
		boxes = append(boxes, p.cellBox(cell))
	}
	legend := "Each [ ] is one core, with the numbers of its logical CPUs."
	switch {
	case len(boxes) == 0:
		boxes, legend = unnumberedSockets(host), "Each [ ] is one core, and each dot a logical CPU. Their numbers are unknown."
	case !hasCores:
		legend = "The numbers are logical CPUs. Which of them share a core is unknown."
	}
	if len(boxes) == 0 {
		return ""
	}
	return strings.Join(frame(boxes), "\n") + "\n" + legend + "\n"
}

func (p picture) cellBox(cell nodeinfo.Cell) box {
	bySocket := map[string][]nodeinfo.CPU{}
	var titles []string
	for _, c := range cell.CPUs {
		var title string
		if c.SocketID != nil {
			title = fmt.Sprintf("socket %d", *c.SocketID)
		}
		if p.showDies && c.DieID != nil {
			title = join(title, fmt.Sprintf("die %d", *c.DieID))
		}
		if bySocket[title] == nil {
			titles = append(titles, title)
		}
		bySocket[title] = append(bySocket[title], c)
	}

	var lines []string
	var sockets []box
	for _, title := range titles {
		rows, tally := p.coreRows(bySocket[title])
		if title == "" {
			lines = rows
		} else {
			sockets = append(sockets, box{title + ": " + tally, rows})
		}
	}
	lines = append(lines, sideBySide(sockets)...)
	if len(cell.CPUs) == 0 {
		lines = append(lines, "no CPUs")
	}
	lines = append(lines, wrap(hugePages(cell), rowWidth)...)
	lines = append(lines, wrap(distances(cell), rowWidth)...)
	return box{fmt.Sprintf("NUMA cell %d", cell.ID) + prefixed(": ", optionalSize(cell.MemoryBytes)), lines}
}

// coreRows gives the cores of each size rows of their own, so that a hybrid
// CPU's two kinds stand apart.
func (p picture) coreRows(cpus []nodeinfo.CPU) (rows []string, tally string) {
	bySize := map[int][][]int{}
	var loose []string
	seen := map[string]bool{}
	for _, c := range cpus {
		if core := c.Siblings.String(); core == "" {
			loose = append(loose, pad(strconv.Itoa(c.ID), p.digits))
		} else if !seen[core] {
			seen[core] = true
			online := slices.DeleteFunc(slices.Collect(c.Siblings.All()), func(id int) bool {
				_, found := slices.BinarySearchFunc(cpus, id, func(c nodeinfo.CPU, id int) int { return c.ID - id })
				return !found
			})
			bySize[len(online)] = append(bySize[len(online)], online)
		}
	}
	var kinds []string
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(bySize))) {
		numbers, marks := p.coreGrid(bySize[size], "[%s]", strconv.Itoa), p.coreGrid(bySize[size], " %s ", func(id int) string { return p.owners[id] })
		for n := range numbers {
			rows = append(rows, numbers[n])
			if strings.TrimSpace(marks[n]) != "" {
				rows = append(rows, marks[n])
			}
		}
		kinds = append(kinds, count(len(bySize[size]), "core")+" x "+count(size, "thread"))
	}
	return append(rows, grid(loose)...), cmp.Or(strings.Join(kinds, " + "), count(len(cpus), "CPU"))
}

// coreGrid lays out a label for each CPU of some cores.
func (p picture) coreGrid(cores [][]int, format string, label func(int) string) []string {
	var items []string
	for _, core := range cores {
		var labels []string
		for _, id := range core {
			labels = append(labels, pad(label(id), p.digits))
		}
		items = append(items, fmt.Sprintf(format, strings.Join(labels, " ")))
	}
	return grid(items)
}

// grid lays items of one width out in rows, of equal length where it can.
func grid(items []string) []string {
	if len(items) == 0 {
		return nil
	}
	fits := max((rowWidth+1)/(width(items[0])+1), 1)
	perRow := fits
	for n := fits; n > fits/2; n-- {
		if len(items)%n == 0 {
			perRow = n
			break
		}
	}
	var rows []string
	for row := range slices.Chunk(items, perRow) {
		rows = append(rows, strings.Join(row, " "))
	}
	return rows
}

// unnumberedSockets draws a host that gives only counts, if they multiply out.
func unnumberedSockets(host nodeinfo.Info) []box {
	if host.Sockets == nil || host.TotalCores == nil || host.Threads == nil || host.LogicalCPUs == nil {
		return nil
	}
	sockets, cores, threads, logical := *host.Sockets, *host.TotalCores, *host.Threads, *host.LogicalCPUs
	if min(sockets, cores, threads) < 1 || logical > mostUnnumbered || cores*threads != logical || cores%sockets != 0 {
		return nil
	}
	core := "[" + strings.Repeat("·", threads) + "]"
	title := "socket: " + count(cores/sockets, "core") + " x " + count(threads, "thread")
	return slices.Repeat([]box{{title, grid(slices.Repeat([]string{core}, cores/sockets))}}, sockets)
}

func hugePages(cell nodeinfo.Cell) string {
	var pools []string
	for _, pool := range cell.HugePages {
		if pool.Count > 0 {
			pools = append(pools, fmt.Sprintf("%d x %s", pool.Count, size(pool.SizeBytes)))
		}
	}
	return prefixed("huge pages: ", join(pools...))
}

func distances(cell nodeinfo.Cell) string {
	var parts []string
	for _, other := range slices.Sorted(maps.Keys(cell.Distances)) {
		if other != cell.ID {
			parts = append(parts, fmt.Sprintf("%d: %d", other, cell.Distances[other]))
		}
	}
	return prefixed("distance to cell ", join(parts...))
}

// sideBySide frames the boxes, and pairs them up where they are small.
func sideBySide(boxes []box) []string {
	inner := innerWidth(boxes)
	var lines []string
	for row := range slices.Chunk(boxes, max((pageWidth-3)/(inner+5), 1)) {
		height := len(slices.MaxFunc(row, func(a, b box) int { return len(a.lines) - len(b.lines) }).lines)
		columns := make([][]string, height+2)
		for _, b := range row {
			b.lines = append(b.lines, make([]string, height-len(b.lines))...)
			for n, line := range b.framed(inner) {
				columns[n] = append(columns[n], line)
			}
		}
		for _, parts := range columns {
			lines = append(lines, strings.Join(parts, " "))
		}
	}
	return lines
}

// frame stacks the boxes, all at one width.
func frame(boxes []box) []string {
	inner := innerWidth(boxes)
	var lines []string
	for _, b := range boxes {
		lines = append(lines, b.framed(inner)...)
	}
	return lines
}

func innerWidth(boxes []box) int {
	var inner int
	for _, b := range boxes {
		inner = max(inner, width(b.title)+1)
		for _, line := range b.lines {
			inner = max(inner, width(line))
		}
	}
	return inner
}

func (b box) framed(inner int) []string {
	lines := []string{"┌ " + b.title + " " + strings.Repeat("─", inner-width(b.title)) + "┐"}
	for _, line := range b.lines {
		lines = append(lines, "│ "+line+blanks(inner-width(line))+" │")
	}
	return append(lines, "└"+strings.Repeat("─", inner+2)+"┘")
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

func width(text string) int { return utf8.RuneCountInString(colourCode.ReplaceAllString(text, "")) }

func blanks(n int) string { return strings.Repeat(" ", max(n, 0)) }

// pad aligns text to the right.
func pad(text string, to int) string { return blanks(to-width(text)) + text }
