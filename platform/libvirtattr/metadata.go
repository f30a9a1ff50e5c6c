package libvirtattr

import "strings"

// namespaceOf reads the namespace that an element of <metadata> declares.
func namespaceOf(element *node) string { return element.get(declarationFor(element.name)) }

// byNamespace returns the elements of <metadata> that libvirt keeps: the first of each namespace.
func byNamespace(metadata *node) map[string]*node {
	kept := map[string]*node{}
	for _, member := range metadata.all() {
		for _, item := range member.items() {
			element := item.clone(member.name)
			if uri := namespaceOf(element); uri != "" && kept[uri] == nil {
				kept[uri] = element
			}
		}
	}
	return kept
}

// spellPrefixesAsSent finds an application's metadata under another prefix or name,
// since an element that was added beside it would be lost.
func spellPrefixesAsSent(sent, read *node) {
	own := byNamespace(sent)
	read.removeIf(func(element *node) bool {
		same := own[namespaceOf(element)]
		if same == nil || same.name == element.name {
			return false
		}
		if !unprefixed(same).equal(unprefixed(element)) || localName(same.name) != localName(element.name) {
			return true
		}
		*element = *same.clone(same.name)
		return false
	})
}

// unprefixed returns an element of <metadata> without its own namespace, as
// virDomainSetMetadata takes it.
func unprefixed(element *node) *node {
	prefix := prefixOf(element.name) + ":"
	var strip func(n *node)
	strip = func(n *node) {
		n.name = strings.TrimPrefix(n.name, prefix)
		for _, name := range n.child(orderKey).all() {
			name.text = strings.TrimPrefix(name.text, prefix)
		}
		for _, child := range n.children {
			strip(child)
		}
	}
	stripped := element.clone(element.name)
	stripped.remove(declarationFor(element.name))
	strip(stripped)
	return stripped
}
