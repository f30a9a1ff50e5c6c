package computeattr

// Effect is what a change needs in order to take hold.
type Effect string

// The effects, from the weakest to the strongest.
const (
	Live       Effect = ""            // nothing more than the update
	PowerCycle Effect = "power_cycle" // the machine is powered off and on
	Refused    Effect = "refused"     // no update can carry it
	Replace    Effect = "replace"     // a new machine
)

// harms reports whether the effect destroys a machine, or blocks its updates.
func (e Effect) harms() bool { return e == Refused || e == Replace }

func stronger(a, b Effect) Effect {
	if a == Live || b == Replace || a == PowerCycle && b == Refused {
		return b
	}
	return a
}

// Transition is a change of one value, as [Rule.EffectOf] and [Rule.Refuse] see it.
type Transition struct {
	// Path is the value's JSON Pointer, as in a [Change].
	Path string
	// Old is absent for an addition and New for a removal, unless a default
	// stands in. Secrets are as they are.
	Old, New Value
	// Previous is what the user set before, if anything.
	Previous Value
	// Input has the whole documents, for an effect that depends on other values.
	Input Input

	path *path
}

func transitionAt(at *path, v sides, in Input) Transition {
	v = v.each(setOrAbsent)
	return Transition{at.pointer(), Value{v.remote}, Value{v.config}, Value{v.previous}, in, at}
}

// Parent returns the object, list or decoded string that holds the value, as the
// rules paired it. Its New is Config's. The whole document has the zero Transition.
func (t Transition) Parent() Transition {
	if t.path == nil {
		return Transition{}
	}
	return transitionAt(t.path.parent, t.path.around.sides, t.Input)
}
