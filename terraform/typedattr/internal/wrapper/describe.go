package wrapper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// fact is one scalar inside a value. Its path has no positions, since a nested list may be reordered.
type fact struct {
	path, text string
	isOutput   bool
}

func compareFacts(a, b fact) int {
	return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.text, b.text))
}

// facts are sorted by [compareFacts].
type facts []fact

// text returns the first scalar at a path, or "".
func (f facts) text(path string) string {
	if i, _ := slices.BinarySearchFunc(f, fact{path: path}, compareFacts); i < len(f) && f[i].path == path {
		return f[i].text
	}
	return ""
}

// describe lists the scalars inside v, which lies at path, down to so many levels.
func (c *call) describe(shape *tree.Shape, v *tree.Value, path string, levels int) (found facts) {
	var visit func(shape *tree.Shape, v *tree.Value, at fact, levels int)
	visit = func(shape *tree.Shape, v *tree.Value, at fact, levels int) {
		if v.IsScalar() {
			found = append(found, fact{at.path, v.Text + at.text, shape.Output})
		} else if levels == 0 {
			return
		}
		for _, item := range v.Elements() {
			visit(shape.Child(""), item, fact{path: at.path + "/*"}, levels-1)
		}
		for name, member := range v.Fields() {
			child := shape.Child(name)
			inside := fact{path: at.path + c.segment(shape, name)}
			unit := c.units[child]
			if unit != "" && unit != name {
				inside.text = v.Get(unit).Scalar() // A unit is part of its amount's text.
			}
			isUnitOfAnother, isUnset := unit == name && len(v.Members) > 1, c.Legacy && member.IsBlank()
			if !child.WriteOnly && !isUnitOfAnother && !isUnset {
				visit(child, member, inside, levels-1)
			}
		}
	}
	visit(shape, v, fact{path: path}, levels)
	slices.SortFunc(found, compareFacts)
	return found
}

// segment returns the step of a path that leads to a member. The record stores
// paths, so the key of a Sensitive map is a digest.
func (c *call) segment(object *tree.Shape, name string) string {
	if object.Sensitive && object.Fields == nil {
		return "/" + c.hash(name)
	}
	return computeattr.Pointer(name)
}

// absent is the digest of no value.
const absent = "-"

// digest identifies what one side has here. That of an amount covers its unit, and the reverse.
func (p *place) digest(side func(*place) *tree.Value) string {
	var amount []string
	for _, member := range p.amount {
		v := side(member)
		if v.Is(tree.Unknown) {
			v = member.read // The state will have that.
		}
		if !member.isNull(v) {
			amount = append(amount, v.Text)
		}
	}
	switch v := side(p); {
	case amount != nil:
		slices.Sort(amount) // A new schema may rename the members.
		return p.hash(strings.Join(amount, "\x00"))
	case p.isNull(v) || p.amount != nil:
		return absent
	default:
		return p.digestOf(p.shape, v)
	}
}

// digestOf returns one hash for a leaf. For an object or a list it returns a line
// for each scalar inside, so that it outlasts an attribute that the schema loses.
func (c *call) digestOf(shape *tree.Shape, v *tree.Value) string {
	if v.IsScalar() {
		return c.hash(v.Text)
	} else if shape.IsLeaf() {
		return c.hash(string(tree.JSON(v)))
	}
	lines := []string{"{}"}
	for _, f := range c.describe(shape, v, "", -1) {
		if !f.isOutput {
			lines = append(lines, c.hash(f.text)+f.path)
		}
	}
	return strings.Join(lines, "\n")
}

// withoutLostParts drops a digest's lines for the attributes that the schema no longer has.
func (t *resourceType) withoutLostParts(path, digest string) string {
	if !strings.Contains(digest, "\n") || t.typeShape.At(path) == nil {
		return digest
	}
	return strings.Join(slices.DeleteFunc(strings.Split(digest, "\n"), func(line string) bool {
		_, part, isInside := strings.Cut(line, "/")
		return isInside && t.typeShape.At(path+"/"+part) == nil
	}), "\n")
}
