package broker

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"math/big"
)

// dhAlgorithm is the only session algorithm that Codex accepts. It adds no secrecy on a private socket.
const dhAlgorithm = "dh-ietf1024-sha256-aes128-cbc-pkcs7"

// The second Oakley group, from RFC 2409, section 6.2. Its generator is 2.
const (
	dhPrime = "FFFFFFFFFFFFFFFFC90FDAA22168C234C4C6628B80DC1CD129024E088A67CC74020BBEA63B139B22514A08798E3404DD" +
		"EF9519B3CD3A431B302B0A6DF25F14374FE1356D6D51C245E485B576625E7EC6F44C42E9A637ED6B0BFF5CB6F406B7ED" +
		"EE386BFB5A899FA5AE9F24117C4B1FE649286651ECE65381FFFFFFFFFFFFFFFF"
	dhKeyBytes = 128
)

var errCipher = errors.New("malformed key or secret")

type sessionCipher struct{ block cipher.Block }

// negotiateCipher completes the Diffie-Hellman exchange for the public key clientKey. It
// returns the session's cipher and the server's public key.
func negotiateCipher(clientKey []byte) (c *sessionCipher, serverKey []byte, err error) {
	if len(clientKey) == 0 || len(clientKey) > dhKeyBytes {
		return nil, nil, errCipher
	}
	prime, _ := new(big.Int).SetString(dhPrime, 16)
	privateKey, err := rand.Int(rand.Reader, new(big.Int).Lsh(big.NewInt(1), 256))
	if err != nil {
		return nil, nil, err
	}
	// Without the padding, one shared secret in 256 would be a byte short and derive the wrong key.
	sharedSecret := new(big.Int).Exp(new(big.Int).SetBytes(clientKey), privateKey, prime).FillBytes(make([]byte, dhKeyBytes))
	key, err := hkdf.Key(sha256.New, sharedSecret, nil, "", 16)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(key)
	return &sessionCipher{block}, new(big.Int).Exp(big.NewInt(2), privateKey, prime).Bytes(), err
}

func (c *sessionCipher) encrypt(plaintext []byte) (iv, ciphertext []byte) {
	iv = make([]byte, aes.BlockSize)
	_, _ = rand.Read(iv) // never fails
	padding := aes.BlockSize - len(plaintext)%aes.BlockSize
	ciphertext = append(bytes.Clone(plaintext), bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(c.block, iv).CryptBlocks(ciphertext, ciphertext)
	return iv, ciphertext
}

func (c *sessionCipher) decrypt(iv, ciphertext []byte) ([]byte, error) {
	if len(iv) != aes.BlockSize || len(ciphertext) == 0 || len(ciphertext)%aes.BlockSize != 0 {
		return nil, errCipher
	}
	plaintext := make([]byte, len(ciphertext))
	cipher.NewCBCDecrypter(c.block, iv).CryptBlocks(plaintext, ciphertext)
	padding := int(plaintext[len(plaintext)-1])
	if padding == 0 || padding > aes.BlockSize {
		return nil, errCipher
	}
	return plaintext[:len(plaintext)-padding], nil
}
