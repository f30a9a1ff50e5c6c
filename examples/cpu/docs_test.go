package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform"
)

func supportOf(t *testing.T, name string) cpu.Platform {
	found, err := platform.Named(name)
	require.NoError(t, err)
	return found.CPU
}

func TestTheManualsTableIsTrue(t *testing.T) {
	columns := []string{"libvirt", "proxmox", "opennebula", "kubevirt", "harvester", "foreman-vsphere", "foreman-libvirt", "foreman-proxmox"}
	require.Len(t, columns, len(platform.Names())-1, "every platform but the generic Foreman has a column")
	table := "| Field | " + strings.Join(columns, " | ") + " |\n" + strings.Repeat("|---", len(columns)+1) + "|\n"
	for _, field := range cpu.Fields() {
		table += "| `" + string(field) + "` |"
		for _, name := range columns {
			support, ok := supportOf(t, name).Fields[field]
			table += " " + cell(support, ok) + " |"
		}
		table += "\n"
	}
	table += "| default model |"
	for _, name := range columns {
		effective, err := supportOf(t, name).Effective(cpu.Spec{Arch: new("x86_64")})
		require.NoError(t, err)
		table += " " + *cmp.Or(effective.Model, new("-")) + " |"
	}
	manual, err := os.ReadFile("../../docs/cpu.md")
	require.NoError(t, err)
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r\n", "\n"), table+"\n\n") {
		t.Errorf("docs/cpu.md should have this table:\n%s", table)
	}
}

func cell(support cpu.Support, ok bool) string {
	if !ok {
		return "-"
	}
	text := map[computeattr.Effect]string{
		computeattr.Live: "live", computeattr.PowerCycle: "power cycle", computeattr.Replace: "new VM", computeattr.Refused: "read only",
	}[support.Effect]
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	switch {
	case support.Max != 0:
		return fmt.Sprintf("%s, %s to %s", text, number(support.Min), number(support.Max))
	case support.Min != 0 && support.Min != 1:
		return fmt.Sprintf("%s, from %s", text, number(support.Min))
	}
	return text
}
