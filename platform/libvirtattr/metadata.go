package libvirtattr

import "strings"

// namespaceOf is for an element of <metadata>, which declares its own.
func namespaceOf(element *node) string {
	return element.get(strings.TrimSuffix("@xmlns:"+prefixOf(element.name), ":"))
}

// spellPrefixesAsSent finds an application's metadata under another prefix or name.
// libvirt keeps only the first element of a namespace, so one added beside it
// would be lost.
func spellPrefixesAsSent(sent, read *node) {
	own := map[string]*node{}
	for _, element := range sent.all() {
		own[namespaceOf(element)] = element
	}
	delete(own, "")
	read.removeIf(func(element *node) bool {
		same := own[namespaceOf(element)]
		if same == nil || same.name == element.name {
			return false
		}
		if !unprefixed(same).equal(unprefixed(element)) || localName(same) != localName(element) {
			return true
		}
		*element = *same.clone(same.name)
		return false
	})
}

func localName(element *node) string { return element.name[strings.IndexByte(element.name, ':')+1:] }

// unprefixed returns an element of <metadata> without its own namespace, as
// virDomainSetMetadata takes it.
func unprefixed(element *node) *node {
	prefix := prefixOf(element.name)
	var strip func(n *node, inOrder bool)
	strip = func(n *node, inOrder bool) {
		n.name = strings.TrimPrefix(n.name, prefix+":")
		if inOrder {
			n.text = strings.TrimPrefix(n.text, prefix+":")
		}
		for _, child := range n.children {
			strip(child, n.name == orderKey)
		}
	}
	stripped := element.clone(element.name)
	stripped.put(strings.TrimSuffix("@xmlns:"+prefix, ":"), nil)
	strip(stripped, false)
	return stripped
}
