package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// description is the scalars inside a value, sorted by path.
type description []fact

// fact is one scalar. Its path has no positions, since a nested list may be reordered.
type fact struct {
	path, text string
	place      match.Path
	isOutput   bool
}

// describe lists the scalars inside v, down to so many levels. at says where v lies.
func (s *step) describe(shape *tree.Shape, v *tree.Value, at fact, levels int) (d description) {
	var visit func(shape *tree.Shape, v *tree.Value, at fact, levels int)
	visit = func(shape *tree.Shape, v *tree.Value, at fact, levels int) {
		if at.text = v.Scalar(); v.IsScalar() {
			d = append(d, at)
		}
		if v == nil || levels == 0 {
			return
		}
		for _, item := range v.Items {
			visit(shape.Child(""), item, fact{path: at.path + "/*", place: at.place, isOutput: at.isOutput}, levels-1)
		}
		for name, member := range v.Members {
			child := shape.Child(name)
			switch unit := s.units[child]; {
			case child.WriteOnly || s.Legacy && member.IsBlank():
				continue
			case unit == name && len(v.Members) > 1:
				continue // It is part of its amount's text.
			case unit != "" && unit != name && member.IsScalar():
				member = &tree.Value{Kind: tree.String, Text: member.Text + v.Get(unit).Scalar()}
			}
			visit(child, member, fact{path: at.path + computeattr.Pointer(name), place: at.place.Member(name), isOutput: at.isOutput || child.IsOutput()}, levels-1)
		}
	}
	visit(shape, v, at, levels)
	return d.sorted()
}

func (d description) sorted() description {
	slices.SortFunc(d, compareFacts)
	return d
}

func compareFacts(a, b fact) int {
	return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.text, b.text))
}

// text returns the first scalar at a path, or "".
func (d description) text(path string) string {
	if i, _ := slices.BinarySearchFunc(d, fact{path: path}, compareFacts); i < len(d) && d[i].path == path {
		return d[i].text
	}
	return ""
}

// countHeld returns how many of the facts a read has in some spelling, or is known never to show.
func (s *step) countHeld(facts, read description) (count int) {
	for _, f := range facts {
		_, isThere := slices.BinarySearchFunc(read, f, compareFacts)
		if isThere || s.has(query{path: f.path, habit: withholds}) || evidence.Find(f.text, read.text(f.path)).Verdict() == evidence.Respelling {
			count++
		}
	}
	return count
}

// usersText returns what the user wrote where the server shows a text, as far as the record knows.
func (s *step) usersText(path, shown string) string {
	if s.ways[path] {
		if notes := s.find(query{path: path, shown: s.hash(shown)}); len(notes) > 0 && notes[0].Text != nil {
			return *notes[0].Text
		}
	}
	return shown
}

// absent is the digest of no value.
const absent = "-"

// digest identifies what one side has here. That of an amount covers its unit, and the reverse.
func (p *place) digest(side func(*place) *tree.Value) string {
	if p.amount == nil {
		return p.digestOf(side(p))
	}
	var whole []string
	for _, member := range p.amount {
		v := side(member)
		if v.Is(tree.Unknown) {
			v = member.read // The state will have that.
		}
		if !member.isNull(v) {
			whole = append(whole, v.Text)
		}
	}
	if whole == nil {
		return absent
	}
	slices.Sort(whole) // A new schema may rename the members.
	return p.hash(strings.Join(whole, "\x00"))
}

// digestOf returns one hash for a scalar. For an object or a list it returns a line
// for each scalar inside, so that it outlasts an attribute that the schema loses.
func (p *place) digestOf(v *tree.Value) string {
	switch {
	case p.isNull(v):
		return absent
	case v.IsScalar():
		return p.hash(v.Text)
	case p.shape.Leaf:
		return p.hash(string(tree.JSON(v)))
	}
	return p.digestOfParts(p.shape, v)
}

func (s *step) digestOfParts(shape *tree.Shape, v *tree.Value) string {
	lines := []string{"{}"}
	for _, f := range s.describe(shape, v, fact{}, -1) {
		if !f.isOutput {
			lines = append(lines, s.hash(f.text)+f.path)
		}
	}
	return strings.Join(lines, "\n")
}

// withoutLostParts drops a digest's lines for the attributes that the schema no longer has.
func (t *Type) withoutLostParts(path, digest string) string {
	if !strings.Contains(digest, "\n") || t.Shape.At(path) == nil {
		return digest
	}
	return strings.Join(slices.DeleteFunc(strings.Split(digest, "\n"), func(line string) bool {
		_, part, isInside := strings.Cut(line, "/")
		return isInside && t.Shape.At(path+"/"+part) == nil
	}), "\n")
}
