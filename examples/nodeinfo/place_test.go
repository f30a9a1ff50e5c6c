package main

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePictureIsAsInTheManual(t *testing.T) {
	stdout, _ := succeed(t, "-place", sampleGuests)
	manual, err := os.ReadFile("../../docs/placement.md")
	require.NoError(t, err)
	assert.Contains(t, stdout, "A db")
	assert.Contains(t, string(manual), stdout)
	assert.Equal(t, statusCannotRun, run([]string{"-strict", "-place", sampleGuests}, io.Discard, io.Discard))
}

func TestPlacementsAsJSON(t *testing.T) {
	guests := "\ufeff[{\"vcpus\": 2, \"memory_bytes\": 1073741824},\r\n{\"vcpus\": 32, \"memory_bytes\": 1073741824}]\r\n"
	stdout, _ := succeed(t, "-json", "-place", file(t, guests), "-reserved", "", "-taken", "0")
	assert.JSONEq(t, `[
		{"cpu": {"sockets": 1, "cores": 1, "threads": 2, "vcpus": 2, "pins": {"0": "1", "1": "17"}},
		 "nodes": [{"vcpus": "0-1", "memory_bytes": 1073741824, "host_cell": 0}], "emulator": "1,17"},
		{"error": "guest \"#2\" does not fit: needs 16 cores, and cell 0 has 6 free, cell 1 has 8 free"}]`, stdout)
}

func TestPlacesOnSeveralHosts(t *testing.T) {
	const large = "sample/capabilities.xml"
	guests := file(t, `[{"vcpus": 2, "memory_bytes": 1048576}, {"vcpus": 2, "memory_bytes": 1048576, "host": "`+x86+`"},
		{"vcpus": 16, "memory_bytes": 1048576}, {"vcpus": 16, "memory_bytes": 1048576}]`)
	stdout, _ := succeed(t, "-json", "-place", guests, x86, large)
	var got []struct {
		Host, Error string
		Unsuitable  map[string]string
	}
	require.NoError(t, json.Unmarshal([]byte(stdout), &got))
	require.Len(t, got, 4)
	assert.Equal(t, []string{large, x86, large, ""}, []string{got[0].Host, got[1].Host, got[2].Host, got[3].Host})
	assert.Contains(t, got[2].Unsuitable[x86], "needs 8 cores")
	assert.Len(t, got[3].Unsuitable, 2)

	stdout, _ = succeed(t, "-place", guests, x86, large)
	assert.Equal(t, 4, strings.Count(stdout, "┌ NUMA cell"))
	assert.Contains(t, stdout, "guest \"#4\" fits on no host\n  "+x86+": ")
}

func TestAGuestThatLeavesItsHostWarns(t *testing.T) {
	guests := file(t, `[{"vcpus": 2, "memory_bytes": 1048576, "host": "typo"}, {"vcpus": 16, "memory_bytes": 1048576, "host": "`+x86+`"}]`)
	_, stderr := succeed(t, "-place", guests, x86, "sample/capabilities.xml")
	assert.Contains(t, stderr, `guest "#1" leaves "typo": no suitable host`)
	assert.Contains(t, stderr, `leaves "`+x86+`": guest "#2" does not fit: needs 8 cores`)
}

func TestNoGuestsGiveNoEntries(t *testing.T) {
	stdout, _ := succeed(t, "-json", "-place", file(t, "[]"))
	assert.JSONEq(t, "[]", stdout)
}

func TestBadListsOfGuests(t *testing.T) {
	for guests, want := range map[string]string{
		"":                               "line 1: unexpected EOF",
		"null":                           "want a list of guests",
		`{"vcpus": 2}`:                   "want a list of guests",
		"[\n{\"vcpus\": 2},\n{,}]":       "line 3: invalid character",
		`[{"vcpus": 2, "vcpus": 3}]`:     "line 1: duplicate",
		`[{"name": "db", "memory": 5}]`:  `unknown object member name "memory"`,
		`[{"name": "db", "vcpus": "2"}]`: `guest "db": `,
	} {
		_, err := parseGuests([]byte(guests))
		assert.ErrorContains(t, err, want, guests)
	}
}

func TestLetters(t *testing.T) {
	assert.Equal(t, []string{"A", "Z", "AA", "BA"}, []string{letters(0), letters(25), letters(26), letters(52)})
}
