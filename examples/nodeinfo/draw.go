package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"github.com/computekit/computekit/nodeinfo"
)

// rowWidth leaves room on the page for a cell's frame and a socket's.
const rowWidth = pageWidth - 8

type picture struct {
	digits int            // of the largest CPU number
	marks  map[int]string // what to put beneath each CPU
}

// draw shows each NUMA cell as a box around its sockets.
func draw(host nodeinfo.Info, marks map[int]string) string {
	if len(host.Topology) == 0 {
		return ""
	}
	p := picture{marks: marks}
	legend := "The numbers are logical CPUs. Which of them share a core is unknown.\n"
	for _, cell := range host.Topology {
		for _, c := range cell.CPUs {
			p.digits = max(p.digits, len(strconv.Itoa(c.ID)))
			if c.Siblings.Len() > 0 {
				legend = "Each [ ] is one core, with the numbers of its logical CPUs.\n"
			}
		}
	}
	var cells []box
	for _, cell := range host.Topology {
		cells = append(cells, p.cell(cell))
	}
	return frame(cells) + legend
}

func (p picture) cell(cell nodeinfo.Cell) box {
	var sockets []box
	for _, cpus := range groupBy(cell.CPUs, socketName) {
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
	title := fmt.Sprint("NUMA cell ", cell.ID, prefixed(": ", size(cell.MemoryBytes)))
	return box{title, frame(sockets) + wordwrap.WrapString(strings.TrimSpace(notes), rowWidth)}
}

func socketName(c nodeinfo.CPU) string {
	if c.SocketID == nil {
		return ""
	}
	return fmt.Sprintf("socket %d: ", *c.SocketID)
}

// socket gives the cores of each size rows of their own, so that a hybrid CPU's kinds stand apart.
func (p picture) socket(cpus []nodeinfo.CPU) box {
	name := socketName(cpus[0])
	if cpus[0].Siblings.Len() == 0 {
		return box{name + count(new(len(cpus)), "CPU"), p.rows(slices.Collect(slices.Chunk(cpus, 1)), " %s  ")}
	}
	cores := groupBy(cpus, func(c nodeinfo.CPU) string { return c.Siblings.String() })
	var kinds []string
	var rows string
	for _, alike := range groupBy(cores, func(core []nodeinfo.CPU) int { return len(core) }) {
		kinds = append(kinds, count(new(len(alike)), "core")+" x "+count(new(len(alike[0])), "thread"))
		rows += p.rows(alike, "[%s] ")
	}
	return box{name + strings.Join(kinds, " + "), rows}
}

// rows lays out cores of one size evenly, with their marks beneath them.
func (p picture) rows(cores [][]nodeinfo.CPU, format string) (rows string) {
	fit := max((rowWidth+1)/(len(cores[0])*(p.digits+1)+2), 1)
	rowCount := (len(cores) + fit - 1) / fit
	for row := range slices.Chunk(cores, (len(cores)+rowCount-1)/rowCount) {
		var top, bottom string
		for _, core := range row {
			var ids, marks string
			for _, c := range core {
				ids += fmt.Sprintf(" %*d", p.digits, c.ID)
				marks += fmt.Sprintf(" %*s", p.digits, p.marks[c.ID])
			}
			top += fmt.Sprintf(format, ids[1:])
			bottom += marks + "  "
		}
		rows += strings.TrimRight(top, " ") + prefixed("\n", strings.TrimRight(bottom, " ")) + "\n"
	}
	return rows
}

type box struct{ title, text string }

// frame stacks the boxes, all at one width.
func frame(boxes []box) (text string) {
	var width int
	for _, b := range boxes {
		for line := range strings.SplitSeq(b.title+" \n"+b.text, "\n") {
			width = max(width, utf8.RuneCountInString(line))
		}
	}
	for _, b := range boxes {
		text += "┌ " + b.title + " " + strings.Repeat("─", width-len(b.title)) + "┐\n"
		for line := range strings.Lines(b.text) {
			text += fmt.Sprintf("│ %-*s │\n", width, strings.TrimSuffix(line, "\n"))
		}
		text += "└" + strings.Repeat("─", width+2) + "┘\n"
	}
	return text
}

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
