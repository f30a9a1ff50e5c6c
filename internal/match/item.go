package match

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/internal/evidence"
)

// Item is what the matcher knows of one list item. Set its fields, and then add
// its scalars.
type Item struct {
	// Number is the item's position, or the key that a list spelt as an object gives it.
	Number int
	// Kind is a declared value in which an item never differs from itself.
	Kind string
	// Name is the declared key, or "" if the item has none.
	Name string

	values []value
	// sum is the same for items with the same values. outline is the same for
	// items that differ only in amounts.
	sum, outline uint64
}

type value struct {
	path, hash uint64
	text       string
	isID       bool // Its member is named like an id.
	isSent     bool // The user gave it, and not the server.
}

func (v value) isServers() bool { return !v.isSent && v.text != "" }

// Path is the place of a value inside an item.
type Path struct {
	hash uint64
	// list is the list's name in the singular, at the top of an item only.
	list  string
	isTop bool
	isID  bool
}

var seed = maphash.MakeSeed()

func mix(hash uint64, text string) uint64 {
	return maphash.Comparable(seed, hash) ^ maphash.String(seed, text)
}

// Top returns the path of an item itself, in the list of that name.
func Top(list string) Path {
	return Path{list: strings.TrimSuffix(strings.ToLower(list), "s"), isTop: true}
}

// Member returns the path of an object's member. The items of a nested list
// have the path of that list, since their order may change.
func (p Path) Member(name string) Path {
	return Path{hash: mix(p.hash, name), isID: p.isID || p.isTop && namesAnID(p.list, name)}
}

// namesAnID is true for id and mac, and for DISK_ID in the list DISK. IMAGE_ID
// there is the id of something else.
func namesAnID(list, member string) bool {
	switch strings.Trim(strings.TrimPrefix(strings.ToLower(member), list), "_-@") {
	case "id", "uid", "uuid", "guid", "serial", "wwn", "mac", "macaddr", "macaddress", "mac_address":
		return true
	}
	return false
}

// Add notes a scalar: a string's contents, or the JSON text of a number or boolean.
func (it *Item) Add(path Path, text string) {
	v := value{path: path.hash, hash: mix(path.hash, evidence.Form(text)), text: text, isID: path.isID}
	it.values, it.sum = append(it.values, v), it.sum+v.hash
	if evidence.IsAmount(text) && !v.isID {
		it.outline += v.path
	} else {
		it.outline += v.hash
	}
}

// MarkSent notes the values that are not the server's own, because sent, the item
// as the user wrote it, has more than a placeholder at their path. Call it on the
// earlier of two reads.
func (it *Item) MarkSent(sent Item) {
	texts := make(map[uint64]string, len(sent.values))
	for _, v := range sent.values {
		texts[v.path] = v.text
	}
	for i, v := range it.values {
		it.values[i].isSent = texts[v.path] != "" && evidence.Find(texts[v.path], v.text) != evidence.Filled
	}
}

// isOrdinal reports whether an id merely counts the items, from 0 or from 1.
func (it *Item) isOrdinal(v value) bool {
	return v.isID && (v.text == strconv.Itoa(it.Number) || v.text == strconv.Itoa(it.Number+1))
}

// hashes returns those of the values that keep accepts, each once and sorted.
func (it *Item) hashes(keep func(value) bool) []uint64 {
	hashes := make([]uint64, 0, len(it.values)+1)
	for _, v := range it.values {
		if keep(v) {
			hashes = append(hashes, v.hash)
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func (it *Item) allValues() []uint64 { return it.hashes(func(value) bool { return true }) }

// isName is true for a text that is neither an amount nor a switch.
func (v value) isName() bool { return !evidence.IsAmount(evidence.Form(v.text)) }

// weighedValues counts a name twice, since an item is resized more often than it
// is renamed. The outline lets an item that was only resized resemble its old self.
func (it *Item) weighedValues() []uint64 {
	hashes := append(it.allValues(), ^it.outline)
	for _, text := range it.hashes(value.isName) {
		hashes = append(hashes, text+1)
	}
	return hashes
}

// unweighedValues counts each value once. An item of amounts alone still resembles its resized self.
func (it *Item) unweighedValues() []uint64 {
	if slices.ContainsFunc(it.values, value.isName) {
		return it.allValues()
	}
	return append(it.allValues(), ^it.outline)
}

// tokens finds a text inside the longer one that the server made of it.
func (it *Item) tokens() (hashes []uint64) {
	for _, v := range it.values {
		for _, token := range evidence.Tokens(v.text) {
			hashes = append(hashes, mix(v.path, evidence.Form(token)))
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// Compare counts the item's values that other has, but for the common ones, and
// those that other lacks.
func (it *Item) Compare(other *Item, common Values) (shared, lacked int) {
	held := other.allValues()
	for _, v := range it.values {
		if _, isHeld := slices.BinarySearch(held, v.hash); !isHeld {
			lacked++
		} else if !common[v.hash] {
			shared++
		}
	}
	return shared, lacked
}

func (it *Item) lacks(other *Item) int {
	_, lacked := it.Compare(other, nil)
	return lacked
}

// hasAnotherID reports whether the server gave the two different ids, and no equal one.
func (it *Item) hasAnotherID(later *Item) (differs bool) {
	for _, v := range it.values {
		if !v.isID || !v.isServers() {
			continue
		}
		for _, other := range later.values {
			if other.hash == v.hash {
				return false
			}
			differs = differs || other.path == v.path && other.text != ""
		}
	}
	return differs
}

// Values is a set of the values of some items, each with its place in the item.
type Values map[uint64]bool

// ValuesOf returns the values that any of the items has.
func ValuesOf(items []Item) Values {
	values := Values{}
	for _, it := range items {
		for _, v := range it.values {
			values[v.hash] = true
		}
	}
	return values
}
