package broker

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"scope/launcher/keyring/internal/protocol"
)

const (
	serverName = ":1.0"
	clientName = ":1.1"

	maxAuthLines    = 16
	maxMessageBytes = 2 * protocol.MaxSecretBytes // godbus alone would accept 128 MiB
)

var errProtocol = errors.New("malformed D-Bus traffic")

// A serverConn is the server side of a D-Bus connection, which godbus does not implement. See
// https://dbus.freedesktop.org/doc/dbus-specification.html.
type serverConn struct {
	reader *bufio.Reader
	writer io.Writer
	serial uint32
}

// authenticateClient runs the SASL exchange. It accepts any identity, since only the sandbox
// can reach the socket.
func authenticateClient(conn io.ReadWriter) (*serverConn, error) {
	c := &serverConn{reader: bufio.NewReader(conn), writer: conn}
	if _, err := c.reader.Discard(1); err != nil {
		return nil, err
	}
	for range maxAuthLines {
		raw, err := c.reader.ReadSlice('\n')
		if err != nil {
			return nil, err
		}
		reply := "ERROR" // this also declines NEGOTIATE_UNIX_FD
		switch line := strings.TrimSpace(string(raw)); {
		case line == "BEGIN":
			return c, nil
		case line == "AUTH EXTERNAL":
			reply = "DATA"
		case strings.HasPrefix(line, "AUTH EXTERNAL "), strings.HasPrefix(line, "DATA"):
			reply = "OK " + strings.Repeat("5c", 16)
		case strings.HasPrefix(line, "AUTH"):
			reply = "REJECTED EXTERNAL"
		}
		if _, err := io.WriteString(conn, reply+"\r\n"); err != nil {
			return nil, err
		}
	}
	return nil, errProtocol
}

// allowedSignatures lists the body signatures that the broker uses. readCall discards any other body.
var allowedSignatures = []string{"", "s", "o", "ss", "sv", "a{ss}", "(oayays)"}

// readCall reads the next message, which must be a method call of at most maxMessageBytes.
func (c *serverConn) readCall() (call *dbus.Message, err error) {
	defer func() {
		if recover() != nil { // the decoder builds types by reflection from untrusted bytes
			call, err = nil, errProtocol
		}
	}()
	fixedHeader, err := c.reader.Peek(16)
	if err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if fixedHeader[0] == 'B' {
		order = binary.BigEndian
	}
	length := 16 + (int64(order.Uint32(fixedHeader[12:]))+7)&^7 + int64(order.Uint32(fixedHeader[4:]))
	if length > maxMessageBytes {
		return nil, errProtocol
	}
	raw := make([]byte, length)
	if _, err := io.ReadFull(c.reader, raw); err != nil {
		return nil, err
	}
	call, err = dbus.DecodeMessage(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	if call.Type != dbus.TypeMethodCall {
		return nil, errProtocol
	}
	if signature, _ := call.Headers[dbus.FieldSignature].Value().(dbus.Signature); !slices.Contains(allowedSignatures, signature.String()) {
		call.Body = nil
	}
	return call, nil
}

// writeReply replies to call with body or, if callErr is not nil, with a fixed error that does
// not reveal callErr.
func (c *serverConn) writeReply(call *dbus.Message, body []any, callErr error) error {
	if call.Flags&dbus.FlagNoReplyExpected != 0 {
		return nil
	}
	reply := dbus.Message{Type: dbus.TypeMethodReply, Body: body, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldReplySerial: dbus.MakeVariant(call.Serial()),
		dbus.FieldSender:      dbus.MakeVariant(serverName),
		dbus.FieldDestination: dbus.MakeVariant(clientName),
	}}
	if callErr != nil {
		reply.Type, reply.Body = dbus.TypeError, []any{"refused by Scope"}
		reply.Headers[dbus.FieldErrorName] = dbus.MakeVariant(protocol.DBusPrefix + "Error.AccessDenied")
	}
	if len(reply.Body) > 0 {
		reply.Headers[dbus.FieldSignature] = dbus.MakeVariant(dbus.SignatureOf(reply.Body...))
	}
	var encoded bytes.Buffer
	if err := reply.EncodeTo(&encoded, binary.LittleEndian); err != nil {
		return err
	}
	c.serial++ // godbus does not export the serial field, and 0 is invalid
	binary.LittleEndian.PutUint32(encoded.Bytes()[8:], c.serial)
	_, err := encoded.WriteTo(c.writer)
	return err
}
