package projected

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/computekit/computekit/computeattr"
)

// version is that of the record's format, which docs/stored-formats.md describes.
const version = 1

// knowledge is what a State can be trusted to say.
type knowledge struct {
	// vouched is false for text that anything but this package wrote. Such text
	// may be the whole remote document, and owning that would remove most of it.
	vouched bool
	owned   computeattr.Blob  // the attribute if vouched, else empty
	remote  *computeattr.Blob // nil unless vouched and read since the last apply
}

func load(state State) (knowledge, error) {
	record, err := OpenRecord(state.Record, version)
	if err != nil || string(record["owned"]) != digest(state.Text) {
		return knowledge{}, err
	}
	owned, err := computeattr.Parse([]byte(state.Text))
	if err != nil {
		return knowledge{}, fmt.Errorf("the state is damaged: %w", err)
	}
	known := knowledge{vouched: true, owned: owned}
	if text, ok := record["remote"]; ok {
		remote, err := computeattr.Parse(text)
		if err != nil {
			return knowledge{}, fmt.Errorf("the state's copy of the remote document is damaged: %w", err)
		}
		known.remote = &remote
	}
	return known, nil
}

// OpenRecord returns the members of a record of at most the newest version. It
// returns nil for text with no version: an earlier release of the provider may
// have had its own use for the name.
func OpenRecord(text string, newest int) (map[string]json.RawMessage, error) {
	var members map[string]json.RawMessage
	if unmarked := json.Unmarshal([]byte(text), &members) != nil || members["computekit"] == nil; unmarked {
		return nil, nil
	}
	switch stored, err := strconv.Atoi(string(members["computekit"])); {
	case err != nil || stored < 1:
		return nil, errors.New("the state is damaged: its format version is not a positive integer")
	case stored > newest:
		return nil, fmt.Errorf("the state has format version %d, and this provider reads up to version %d; upgrade the provider", stored, newest)
	}
	return members, nil
}

func format(text string, remote *computeattr.Blob) string {
	head := fmt.Sprintf(`{"computekit":%d,"owned":%s`, version, digest(text))
	if remote == nil {
		return head + "}"
	}
	return head + `,"remote":` + storable(*remote) + "}"
}

// digest returns a JSON string.
func digest(text string) string { return fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(text))) }

// storable returns JSON text that Terraform stores as it is. Terraform puts
// every string in Unicode's form NFC, which would part the text from its digest.
func storable(document computeattr.Blob) string {
	text := document.String()
	if norm.NFC.IsNormalString(text) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
