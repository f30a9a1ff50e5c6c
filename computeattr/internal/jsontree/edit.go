package jsontree

import (
	"cmp"
	"slices"
	"strings"
)

// Edit describes a difference at one value: it is removed, set to Value, or
// has the differences in Children. A nil Edit is no difference.
type Edit struct {
	Target Node   // the child that this edits; absent to append one
	Key    string // the key under which to append to an object

	Remove   bool
	Value    Node
	Children []*Edit // in document order, then those that append

	// Quiet marks an edit that shapes the result but is no change to send.
	Quiet bool
	// Base is what a merge patch takes Value to replace, if that is not Target.
	Base Node
}

// Within returns the Edit of a container whose children have these edits, or
// nil if there are none. An absent container stands for an empty object. Of two
// edits of one child, the first counts.
func Within(children []*Edit) *Edit {
	if len(children) == 0 {
		return nil
	}
	slices.SortStableFunc(children, func(a, b *Edit) int {
		// Unsigned, so that an absent target wraps around and sorts last.
		return cmp.Compare(a.Target.at-1, b.Target.at-1)
	})
	children = slices.CompactFunc(children, func(a, b *Edit) bool { return a.Target.Exists() && a.Target == b.Target })
	return &Edit{Children: children, Quiet: !slices.ContainsFunc(children, func(e *Edit) bool { return !e.Quiet })}
}

// Requiet works out again which containers are quiet, after a child has become so.
func (e *Edit) Requiet() {
	if e == nil || e.Children == nil {
		return
	}
	e.Quiet = true
	for _, child := range e.Children {
		child.Requiet()
		e.Quiet = e.Quiet && child.Quiet
	}
}

// At says which child e edits, and returns e.
func (e *Edit) At(target Node, key string) *Edit {
	e.Target, e.Key = target, key
	return e
}

// Apply returns n after the edit. Text that it does not touch is copied as is.
func (e *Edit) Apply(n Node) Node {
	switch {
	case e == nil:
		return n
	case e.Remove:
		return Node{}
	case e.Value.Exists():
		return e.Value
	}
	var out strings.Builder
	out.Grow(len(n.Raw()) + len(n.Raw())/8)
	e.write(&out, n)
	return FromCompact(out.String())
}

// isMoot reports whether e only removes what is not there.
func (e *Edit) isMoot() bool {
	if e.Target.IsSet() || e.Value.Exists() {
		return false
	}
	return !slices.ContainsFunc(e.Children, func(child *Edit) bool { return !child.isMoot() })
}

func (e *Edit) write(out *strings.Builder, n Node) {
	if e.Value.Exists() {
		out.WriteString(e.Value.Raw())
		return
	}
	if !n.IsContainer() {
		n = EmptyObject
	}
	text, whole := n.doc.text, n.spans()[n.at]
	out.WriteByte(text[whole.start])
	empty := out.Len()
	separate := func() {
		if out.Len() > empty {
			out.WriteByte(',')
		}
	}
	// copied is the offset of the bracket or comma before the text still to copy.
	copied := whole.start
	copyUpTo := func(delimiter uint32) {
		if copied+1 < delimiter {
			separate()
			out.WriteString(text[copied+1 : delimiter])
		}
		copied = delimiter
	}

	for _, child := range e.Children {
		if !child.Target.Exists() {
			copyUpTo(whole.end - 1)
			if !child.isMoot() {
				separate()
				if n.Kind() == Object {
					out.WriteString(Quote(child.Key) + ":")
				}
				child.write(out, Node{})
			}
			continue
		}
		if child.isMoot() && !child.Remove {
			continue
		}
		target := n.doc.spans[child.Target.at]
		copyUpTo(target.key - 1)
		copied = target.end
		if !child.Remove {
			separate()
			out.WriteString(text[target.key:target.start])
			child.write(out, child.Target)
		}
	}
	copyUpTo(whole.end - 1)
	out.WriteByte(text[whole.end-1])
}
