package node

import "encoding/binary"

// Pack writes a tree in a form that [Unpack] reads many times faster than YAML is parsed. Aliases are written out.
func Pack(root *Node) []byte {
	var body []byte
	var nodes, items, pairs uint64
	text := func(s string) { body = append(binary.AppendUvarint(body, uint64(len(s))), s...) }
	var write func(*Node)
	write = func(n *Node) {
		nodes, items, pairs = nodes+1, items+uint64(len(n.Items)), pairs+uint64(len(n.Pairs))
		head := uint64(len(n.Items)+len(n.Pairs))<<3 | uint64(n.Shape)<<1
		if n.Quoted {
			head |= 1
		}
		body = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(body, head), uint64(n.Pos.Line)), uint64(n.Pos.Column))
		text(n.Text)
		for _, item := range n.Items {
			write(item)
		}
		for _, pair := range n.Pairs {
			write(pair.Key)
			write(pair.Value)
			text(pair.Comment)
		}
	}
	write(root)
	return append(binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(nil, nodes), items), pairs), body...)
}

// Unpack undoes Pack. The caller has made sure that the bytes are Pack's.
func Unpack(packed []byte, origin *Origin) *Node {
	u := &unpacker{packed: packed, text: string(packed), origin: origin}
	u.nodes, u.items, u.pairs = make([]Node, u.number()), make([]*Node, u.number()), make([]Pair, u.number())
	return u.node()
}

type unpacker struct {
	packed []byte
	text   string
	at     int
	origin *Origin
	// What is left of one allocation for each type.
	nodes []Node
	items []*Node
	pairs []Pair
}

func (u *unpacker) number() int {
	value, size := binary.Uvarint(u.packed[u.at:])
	u.at += size
	return int(value)
}

func (u *unpacker) string() string {
	size := u.number()
	u.at += size
	return u.text[u.at-size : u.at]
}

func (u *unpacker) node() *Node {
	n, head := &u.nodes[0], u.number()
	u.nodes = u.nodes[1:]
	*n = Node{Pos: Pos{u.origin, u.number(), u.number()}, Shape: Shape(head >> 1 & 3), Quoted: head&1 == 1, Text: u.string()}
	switch count := head >> 3; {
	case count == 0:
	case n.Shape == List:
		n.Items, u.items = u.items[:count:count], u.items[count:]
		for i := range n.Items {
			n.Items[i] = u.node()
		}
	default:
		n.Pairs, u.pairs = u.pairs[:count:count], u.pairs[count:]
		for i := range n.Pairs {
			n.Pairs[i] = Pair{u.node(), u.node(), u.string()}
		}
	}
	return n
}
