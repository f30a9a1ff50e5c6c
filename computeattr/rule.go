package computeattr

import (
	"encoding/json"

	"github.com/computekit/computekit/computeattr/quantity"
)

// Rule says how the values at a path behave. Every rule that matches a path
// applies, and where two set the same field the later wins. A field that does
// not fit a value's type, such as FoldCase on a number, has no effect there.
//
// WriteOnly, Ignore, Forget, Sensitive, Echo, ServerDecides, Shared, KeepDrift and
// the fields about effects also hold for everything beneath the path. A rule's
// functions must be safe for concurrent use.
type Rule struct {
	// Path is a JSON Pointer in which * is any one segment, net* is any segment
	// with that prefix, ** is any number of segments (none too), and ~2 is a
	// literal star. The empty path is the whole document.
	Path string `json:"path"`

	// KeyedBy matches a list's items by these members, or by pointers into the item
	// such as "/target/dev", under the members' own Loose and FoldCase. Order is
	// ignored, unless Ordered is set, and items that the user did not declare are
	// left alone. Under Echo, an item is also found by a key that the server rewrote.
	KeyedBy []string `json:"keyed_by,omitempty" rule:"checked"`
	// Indexed lets a list be spelled as an array or as {"0": …}, and keeps
	// Remote's spelling. Items are matched by position, unless KeyedBy is set.
	// An object of scalars under other keys is a list of that one item.
	Indexed bool `json:"indexed,omitempty" rule:"checked"`
	// Ranked says that the server renumbers an Indexed list, so its items are
	// matched by what they hold, and by the ids that the server gave them. Dropping
	// a middle item is one removal. An edit is refused if there is no telling which
	// item goes and which changes.
	Ranked bool `json:"ranked,omitempty"`
	// Identify tells what identifies an item of a Ranked list. Items of two kinds
	// are never the same. A name is a key that an item may lack, such as a MAC
	// address. Either may be "".
	Identify func(item Value) (kind, name string) `json:"-"`
	// Implied says that the server adds items to a Ranked list where the user has
	// none, such as a video card. An item that the user adds takes the place of such a
	// one: of the most alike under Identify, and otherwise of the one at its position.
	Implied bool `json:"implied,omitempty"`
	// Ordered makes the order of the user's own items a value, in a list that is
	// KeyedBy or Ranked. A new item goes where the user put it, and the items of
	// others keep their places. Moving an item is one change, at the list. For any
	// other list, or a text of words, it keeps Echo from forgiving another order.
	Ordered bool `json:"ordered,omitempty"`
	// Unordered makes a list a multiset of scalars, replaced whole when it differs.
	// Loose, FoldCase and TrimSpace in the same rule apply to its items, as they
	// do for an embedded [List].
	Unordered bool `json:"unordered,omitempty" rule:"checked"`
	// Atomic gives the user all of an object, a list or an embedded string: it
	// is compared exactly, and replaced whole.
	Atomic bool `json:"atomic,omitempty" rule:"root"`
	// OneOf names members of an object that exclude each other: setting one
	// removes the others, the server's too. Rules with the same Path add up.
	OneOf []string `json:"one_of,omitempty" rule:"checked,root"`
	// ReadFrom is the path at which Remote shows the value, if it has one there.
	// Each * takes the segment that it matched in Path. A change, and the value in
	// the merged document, stay at Path.
	ReadFrom string `json:"read_from,omitempty"`

	// Loose makes values of different JSON types equal if they spell the same
	// number or boolean: 2 and "2"; true, 1, "1" and "true". Two strings still
	// compare as text.
	Loose bool `json:"loose,omitempty" rule:"items"`
	// FoldCase ignores the case of a string.
	FoldCase bool `json:"fold_case,omitempty" rule:"items"`
	// TrimSpace ignores white space around a string.
	TrimSpace bool `json:"trim_space,omitempty" rule:"items"`
	// FoldKeys ignores the case of an object's keys, in the paths of rules too.
	FoldKeys bool `json:"fold_keys,omitempty" rule:"checked,root"`

	// Quantity compares exact amounts, written in this dialect: "kubernetes",
	// "libvirt", or "binary", in which every suffix is a power of 1024.
	Quantity quantity.Dialect `json:"quantity,omitempty" rule:"checked"`
	// Unit is the suffix that a bare number has. It needs Quantity.
	Unit string `json:"unit,omitempty"`
	// RoundUp is the multiple, in bytes or other base units, that the server
	// rounds an amount up to. It needs Quantity.
	RoundUp int64 `json:"round_up,omitempty"`

	// UnitFrom names the sibling member that holds the unit, on each side; Unit
	// counts where that is absent. The two compare as one amount and are sent
	// together, and a change is reported at the amount. Any other amount that shares
	// the unit is converted with it. It needs Quantity.
	UnitFrom string `json:"unit_from,omitempty"`

	// Aliases maps a value in Config to one that it may be read back as, such as q35
	// to pc-q35-8.2. If the user changes pc-q35-8.2 to q35, the plan still shows it.
	// Aliases do not chain.
	Aliases map[string]string `json:"aliases,omitempty"`

	// ReadsAs is Aliases as a function: it says that Config's value may come back
	// as Remote's, which may be absent. That is no proof, so the plan still shows an
	// edit since [Input.Applied]. The exception is an edit that would replace the
	// machine or be refused, when the machine has left the old value already.
	ReadsAs func(config, remote Value) bool `json:"-"`
	// Echo makes an unedited value no change while Remote holds what
	// [Input.Echo] held, unless that is a [Loss].
	Echo bool `json:"echo,omitempty" rule:"inherited"`
	// ServerDecides gives the server the last word. Echo then accepts any value in
	// silence, and an update sends the user's text.
	ServerDecides bool `json:"server_decides,omitempty" rule:"inherited"`
	// Shared makes the typed wrapper leave alone the members that the user does not
	// set. A plan of JSON documents always does.
	Shared bool `json:"shared,omitempty" rule:"inherited"`

	// Embedded says that a string holds a document. Paths, rules and changes
	// continue inside it, and the merged string keeps the server's parts.
	Embedded Format `json:"embedded,omitempty" rule:"checked"`
	// DefaultKey is the key of a bare value in [Properties]. Without it, a bare
	// word is a key whose value is "". With it and Loose, a number or a boolean
	// stands for the bare value.
	DefaultKey string `json:"default_key,omitempty"`
	// Expand rewrites an embedded string before it is decoded, and Collapse one
	// that was encoded again after a change inside it. They are for an API whose
	// shorthand packs several parts into one, such as virtio=<mac>. Both need
	// Embedded.
	Expand   func(text string) string `json:"-"`
	Collapse func(text string) string `json:"-"`

	// Default is the JSON value that stands in where Remote has none.
	Default json.RawMessage `json:"default,omitempty"`
	// Reset is the JSON value by which Config asks for removal. That is done
	// when Remote lacks the value, or holds Reset or Default.
	Reset json.RawMessage `json:"reset,omitempty"`

	// WriteOnly compares a value with Previous and never with Remote, whose own
	// value (a mask) reaches neither the merged document nor the state. Dropping
	// the value is a removal, even if Remote never showed it.
	WriteOnly bool `json:"write_only,omitempty" rule:"inherited"`
	// Ignore never compares a value: it matters on create only.
	Ignore bool `json:"ignore,omitempty" rule:"inherited"`
	// Forget makes a value that Config drops unmanaged, instead of removed.
	Forget bool `json:"forget,omitempty" rule:"inherited"`
	// Sensitive keeps a value out of changes, printed plans and errors.
	Sensitive bool `json:"sensitive,omitempty" rule:"inherited"`
	// Effect is what a change needs. A change at a parent carries it if this
	// path changes with it. A write-only value with no previous one never asks
	// for a replacement.
	Effect Effect `json:"effect,omitempty" rule:"inherited,effect"`
	// EffectOf is an Effect that depends on the values: a disk may grow, but not
	// shrink. The two take each other's place, so the later rule wins.
	EffectOf func(Transition) Effect `json:"-" rule:"inherited,effect"`
	// KeepDrift lets only the user's own edit replace or be refused. Drift that
	// would is left as it is, and [Plan.Drift] lists it.
	KeepDrift bool `json:"keep_drift,omitempty" rule:"inherited"`
	// Forbid turns the changes that have one of these effects into refusals. See [Rules.Forbid].
	Forbid []Effect `json:"forbid,omitempty" rule:"inherited,effect"`
	// Advice says why a change is [Refused], and what to do instead.
	Advice string `json:"advice,omitempty" rule:"inherited"`
	// Refuse refuses a change by returning the advice. It is asked at the change's
	// path, and at each value that changes inside it. An [*Error] gives
	// [Plan.Refusal] its own path.
	Refuse func(Transition) error `json:"-" rule:"inherited,effect"`

	// Prepare rewrites or refuses the documents before anything else sees them,
	// for an API whose answer is wrapped, or whose defaults depend on other values.
	// The merged document and the patches are of its Remote. Its Path is "".
	Prepare func(Input) (Input, error) `json:"-" rule:"root"`

	// Equal is your own equivalence, asked when both sides have a value. Its
	// answer is final, and a value that differs is replaced whole.
	Equal func(config, remote Value) bool `json:"-" rule:"root"`

	// Off switches off fields that earlier rules set. It takes their Go or their JSON
	// names, such as "WriteOnly" or "write_only". Go cannot tell a field that is false
	// from one that is left out, so this is the only way there. A rules file may also
	// say "write_only": false.
	Off []string `json:"off,omitempty"`
}

// Format is the syntax of a document that is embedded in a string.
type Format string

// The formats.
const (
	JSON       Format = "json"       // any JSON value
	Properties Format = "properties" // a=b,c=d
	List       Format = "list"       // words between commas, semicolons or blanks
)
