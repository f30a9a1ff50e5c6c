package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computekit/computekit/nodeinfo"
)

// rowWidth leaves room on the page for a cell's frame and a socket's.
const rowWidth = pageWidth - 8

// picture is how one host is drawn.
type picture struct {
	digits            int // of the largest CPU number
	hasCores, hasDies bool
	marks             map[int]string // what to put beneath each CPU
}

// draw shows each NUMA cell as a box around its sockets, and each core as its
// CPUs in brackets.
func draw(host nodeinfo.Info, marks map[int]string) string {
	if len(host.Topology) == 0 {
		return ""
	}
	p := picture{hasDies: host.Dies != nil && *host.Dies > 1, marks: marks}
	for _, cell := range host.Topology {
		for _, c := range cell.CPUs {
			p.digits = max(p.digits, len(strconv.Itoa(c.ID)))
			p.hasCores = p.hasCores || c.Siblings.Len() > 0
		}
	}
	var cells []box
	for _, cell := range host.Topology {
		cells = append(cells, p.cell(cell))
	}
	legend := "The numbers are logical CPUs. Which of them share a core is unknown."
	if p.hasCores {
		legend = "Each [ ] is one core, with the numbers of its logical CPUs."
	}
	return strings.Join(append(frame(cells), legend), "\n") + "\n"
}

func (p picture) cell(cell nodeinfo.Cell) box {
	var sockets []box
	for _, cpus := range groupBy(cell.CPUs, p.socketName) {
		sockets = append(sockets, p.socket(cpus))
	}
	var pools, distances []string
	for _, pool := range cell.HugePages {
		if pool.Count > 0 {
			pools = append(pools, fmt.Sprintf("%d x %s", pool.Count, size(&pool.SizeBytes)))
		}
	}
	for _, other := range slices.Sorted(maps.Keys(cell.Distances)) {
		if other != cell.ID {
			distances = append(distances, fmt.Sprintf("%d: %d", other, cell.Distances[other]))
		}
	}
	notes := prefixed("huge pages: ", join(pools...)) + prefixed("\ndistance to cell ", join(distances...))
	title := fmt.Sprintf("NUMA cell %d", cell.ID) + prefixed(": ", size(cell.MemoryBytes))
	return box{title, append(frame(sockets), wrap(notes, rowWidth)...)}
}

func (p picture) socketName(c nodeinfo.CPU) string {
	switch {
	case c.SocketID == nil:
		return ""
	case p.hasDies && c.DieID != nil:
		return fmt.Sprintf("socket %d, die %d: ", *c.SocketID, *c.DieID)
	}
	return fmt.Sprintf("socket %d: ", *c.SocketID)
}

// socket gives the cores of each size rows of their own, so that a hybrid CPU's
// two kinds stand apart.
func (p picture) socket(cpus []nodeinfo.CPU) box {
	name := p.socketName(cpus[0])
	if !p.hasCores {
		return box{name + count(len(cpus), "CPU"), p.rows(slices.Collect(slices.Chunk(cpus, 1)), " %s ")}
	}
	cores := groupBy(cpus, func(c nodeinfo.CPU) string { return c.Siblings.String() })
	var kinds, rows []string
	for _, alike := range groupBy(cores, func(core []nodeinfo.CPU) int { return len(core) }) {
		kinds = append(kinds, count(len(alike), "core")+" x "+count(len(alike[0]), "thread"))
		rows = append(rows, p.rows(alike, "[%s]")...)
	}
	return box{name + strings.Join(kinds, " + "), rows}
}

// rows lays out cores of one size evenly, with their marks beneath them.
func (p picture) rows(cores [][]nodeinfo.CPU, format string) (rows []string) {
	fit := max((rowWidth+1)/(len(cores[0])*(p.digits+1)+2), 1)
	rowCount := (len(cores) + fit - 1) / fit
	for row := range slices.Chunk(cores, (len(cores)+rowCount-1)/rowCount) {
		rows = append(rows, p.row(row, format, strconv.Itoa))
		if marks := p.row(row, " %s ", func(id int) string { return p.marks[id] }); strings.TrimSpace(marks) != "" {
			rows = append(rows, marks)
		}
	}
	return rows
}

func (p picture) row(cores [][]nodeinfo.CPU, format string, label func(id int) string) string {
	var items []string
	for _, core := range cores {
		var labels []string
		for _, c := range core {
			labels = append(labels, padding(label(c.ID), p.digits)+label(c.ID))
		}
		items = append(items, fmt.Sprintf(format, strings.Join(labels, " ")))
	}
	return strings.Join(items, " ")
}

// box is a frame with a title around some lines.
type box struct {
	title string
	lines []string
}

// frame stacks the boxes, all at one width.
func frame(boxes []box) (lines []string) {
	var inner int
	for _, b := range boxes {
		inner = max(inner, width(b.title)+1)
		for _, line := range b.lines {
			inner = max(inner, width(line))
		}
	}
	for _, b := range boxes {
		lines = append(lines, "┌ "+b.title+" "+strings.Repeat("─", inner-width(b.title))+"┐")
		for _, line := range b.lines {
			lines = append(lines, "│ "+line+padding(line, inner)+" │")
		}
		lines = append(lines, "└"+strings.Repeat("─", inner+2)+"┘")
	}
	return lines
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

func width(text string) int { return utf8.RuneCountInString(colourCode.ReplaceAllString(text, "")) }

// padding returns the blanks that bring a text to a width.
func padding(text string, to int) string { return strings.Repeat(" ", max(to-width(text), 0)) }

// groupBy divides items by their keys, in the order in which those first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	position := map[K]int{}
	for _, item := range items {
		if _, seen := position[key(item)]; !seen {
			position[key(item)], groups = len(groups), append(groups, nil)
		}
		n := position[key(item)]
		groups[n] = append(groups[n], item)
	}
	return groups
}
