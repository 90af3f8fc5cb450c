package secrets_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"scope/lasso"
	"scope/session/ocr/text"
	"scope/session/secrets"
	"scope/test/fixtures"
)

// Each secret stands between « and », and is made up by screens.Fill.
var secretTemplates = map[secrets.Kind][]string{
	secrets.PrivateKey: {
		"{key}", "Private key: «0x{hex:64}»", "«{base64:64}»\n«{base64:64}»\n«{base64:64}»",
		"«{base64:64}»\n«{base64:8}»\n-----END RSA PRIVATE KEY-----",
		"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC\n\n«{base64:64}»",
		`"-----BEGIN PRIVATE KEY-----\n«{base64:128}»"`,
		"-----BEG1N PR1VATE KEY-----\n«{base64:30} {base64:34}»",
	},
	secrets.Token: {
		"why is «{token}» refused?", "«ghp_{base62:36}»", "«sk-proj-{url64:48}»", "«AKIA{base32:16}»", "«AIza{url64:35}»",
		"«xoxb-{digits:12}-{digits:13}-{base62:24}»", "Authorization: Bearer «{base62:40}»", "aws_secret_access_key = «{base64:40}»",
		"api_key: «{hex:32}»", "«{base62:40}»", "«{base64:43}=»", "use «{url64:44}» for now", "bot{digits:10}:«AA{url64:33}»",
		"Authorization: Basic «{base64:24}»", "X-Api-Key: «{hex:32}»", "HEROKU_API_KEY=«{uuid}»", "--token «{hex:40}»", "Cookie: session=«{hex:32}»",
		`<add key="ApiKey" value="«{hex:32}»"/>`, "AccountName=shop;AccountKey=«{base64:86}==»;",
		"https://example.org/v1/list?access_token=«{hex:32}»", "https://hooks.slack.com/services/T0{base32:8}/B0{base32:8}/«{base62:24}»",
		"«PMAK-{hex:24}-{hex:34}»", "Client secret\n«{hex:40}»", "«AKIA{base32:16}»,«wJalrXUtnFEMIKMDENGbPxRfiCYQRSTUVWXYZabc»",
		"«{base62:16} {base62:9} {base62:15}»", "«ghp_{base62:32}»\n«wxyz»", "SECRET_KEY = '«django-insecure-{base62:20}#{base62:20}»'",
		"«qhp {base62:36}»", "«Alza{url64:35}»", "«ghp_{base62:12} {base62:24}»", "«ghp_{base62:33}»\n«7Q2»", // misread, split, wrapped
		"41 «ghp_{base62:20}»\n42 «{base62:16}»", "1041 «ghp_{base62:20}»\n1042 vwf «{base62:16}»", // beside line numbers
		"connect('«ghp_{base62:25}»\n«XDWJZKDXGTb»' )",
		"Bearer «xoxb-{digits:12}-{digits:13}-klylwvalgglabyck»", "«xoxb-{digits:12} - {digits:13} -{base62:24}»", "«glpat-16vbxcUCVQcLHEMXypvf»",
	},
	secrets.Password: {
		"password=«swordfish»", "DB_PASSWORD=«{password}»", `{"password": "«correct horse battery»"}`, "Password: «{word}{digits:4}!»",
		"PASSW0RD=«{password}»", "DB_PASS=«{password}»", "Passwort: «{word}{digits:2}»", "PGPASSWORD=' «{base62:14}»'",
		"password=«){base62:8}»", `"password": "«,{base62:8}»",`, "password=«correct.horse!!»",
		"passphrase: «correct horse battery staple»", "WIFI_PASSWORD=«correct horse battery staple»", "password = «purple monkey dishwasher»",
		"password: «swordfish»", "<password>«{base62:12}»</password>", "machine example.org login me password «{base62:12}»",
		"curl -u admin:«{base62:12}» https://example.org", "mysql -u root -p«{base62:12}» shop", "sshpass -p «{base62:12}» ssh box",
		"psql --password «swordfish»", `psk="«{base62:12}»"`, "Server=db;User Id=sa;Pwd=«{base62:12}»;", "my password is «{Word}{digits:4}!»",
		"Password\n«{base62:12}»", "- name: DB_PASSWORD\n  value: «{base62:12}»", "define('DB_PASSWORD', '«{base62:12}»');",
		"CREATE USER app IDENTIFIED BY '«swordfish»';", "db:5432:shop:app:«{base62:12}»", "root:«$6${base62:16}${base62:60}»:19000",
		".env:3:DB_PASSWORD=«correct horse battery staple»", "db-1 | DB_PASSWORD=«correct horse battery staple»",
		`password = "«it's a secret 42»"`, `password: "«k7'Qp2xLm9»"`, "passphrase: «my dog has fleas»", "passphrase: «the horse ate 9 apples»",
		"密码：«{base62:12}»", "password=«tr0ub4dor» and again «tr0ub4dor» here",
	},
	secrets.Credentials: {"postgres://app:«{base62:12}»@db.example.org/app", "https: //me: «swordfish»@example.org", "redis://:«{hex:16}»@[::1]"},
	secrets.Card:        {"«{card}»", "pay with «{card}» 09/29", "«4111 1111 llll 1111»", "«{card}» «09/29 737»", "«{card}»\nExpires «09/29»\nCVV: «737»"},
	secrets.Account:     {"pay «DE89 3704 0044 0532 0130 00» today", "«GB82WEST12345698765432»", "IBAN: «DE89 3704 0044 0532 0180 00»"},
	secrets.BackupCodes: {"Your recovery codes:\n«{hex:5}-{hex:5} {hex:5}-{hex:5}»\n«{hex:5}-{hex:5}»", "Backup codes\n1. «{digits:4} {digits:4}»\n2. «{digits:4} {digits:4}»\n3. «{digits:4} {digits:4}»"},
	secrets.RecoveryPhrase: {
		"«legal winner thank year wave sausage worth useful panel window thumb yellow»",
		"1. «penalty 2. tuna 3. snack 4. practice»\n5. «cereal 6. toast 7. exclte 8. cliff»\n9. «fortune 10. panic 11. portlon 12. cemert»",
	},
	secrets.OneTimeSeed: {"otpauth://totp/Mail?secret=«{base32:16}»", "otpauth-migration://offline?data=«{base62:40}»"},
	secrets.WiFi:        {"WIFI:T:WPA;S:Home;P:«swordfish»;;", "WlFI: P:«swordfish»; S:Home;;"},
}

var markerRemover = strings.NewReplacer("«", "", "»", "")

func TestFind_ClassifiesAndRedactsSecrets(t *testing.T) {
	for kind, templates := range secretTemplates {
		for _, template := range templates {
			marked := fixtures.ExpandTemplate(template)
			found := secrets.Find(text.Result{}, lasso.Coverage{}, markerRemover.Replace(marked))
			if !slices.Equal(found.Kinds, []secrets.Kind{kind}) {
				t.Errorf("%q holds %q, expected %q", marked, found.Kinds, kind)
			}
			for _, part := range strings.Split(marked, "«")[1:] {
				value, _, _ := strings.Cut(part, "»")
				if n := min(len(value), 6); strings.Contains(found.Question, value[:n]) || strings.Contains(found.Question, value[len(value)-n:]) {
					t.Errorf("%q became %q", marked, found.Question)
				}
			}
		}
	}
}

func TestFind_IgnoresOrdinaryText(t *testing.T) {
	for _, template := range []string{
		"commit {hex:40}", "{uuid}", "sha256:{hex:64}", "Order number 4111111111111111", "4111 1111 1111 1112", "{digits:13}",
		"id-4111111111111111", "Forgot your password? Reset it.", "[sudo] password for {word}:", "Password: ********",
		"password=$DB_PASSWORD", "password = ${SECRET}", `password = os.getenv("PASSWORD")`, "login(password=password)",
		"password: string;", "password=<your password>", "if password == stored:", "token = lexer.nextToken()",
		"https://example.org:8443/@{word}", "http://localhost:8@80/", "ssh://git@example.org:22/{word}", "postgres://app:${PASSWORD}@db",
		"sk-learn-is-a-library-for-machine-learning", "npm_config_registry_and_proxy_settings", "ASIA PACIFIC REGIONAL OFFICE",
		"The file starts with -----BEGIN PRIVATE KEY-----\nand must be kept safe.", "WIFI:T:nopass;S:Cafe;;",
		"-----BEGIN CERTIFICATE-----\n{base64:64}", `connect(password="",user=me)`, `"password": "",`, `input("Password: ").strip()`,
		`print("password: " + given)`, "token = XMLHttpRequestFactoryBuilder",
		"DB_PASSWORD=changeme", "OPENAI_API_KEY=your-key-here", "postgres://user:password@localhost/app", "Token: gho_************************",
		`"nextPageToken": "{base62:48}"`, "https://example.org/list?pageToken={url64:40}", `"next_cursor": "{base64:44}"`,
		`"integrity": "sha512-{base64:86}=="`, "golang.org/x/text v0.3.0 h1:{base64:43}=", "SHA256:{base64:43} me@box",
		"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{base64:43} me@box", "ssh-rsa AAAAB3NzaC1yc2E{base64:60}\n{base64:80}\n{base64:30} me@box",
		"PublicKey = {base64:43}=", "https://docs.example.org/document/d/{url64:44}/edit", "data:image/png;base64,{base64:80}",
		"{base64:64}\n{base64:64}\n-----END CERTIFICATE-----", "-----BEGIN PGP SIGNATURE-----\n\n{base64:64}\n{base64:64}\n={base64:4}\n-----END PGP SIGNATURE-----",
		"/nix/store/{hex:32}-glibc-2.38/lib", "Address: 0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "cache key: {uuid}", "passwd: files systemd",
		"TestParseHTTP2FrameWithIPv6AddressAndTLS13", "_ZN4llvm12DenseMapBaseINS_8DenseMapIPKNS_5ValueE", "--- PASS: TestLogin2FA (0.01s)",
		"Password: must have at least 8 characters", "password: Permission denied", "PWD=/home/me", "password requisite pam_deny.so",
		"gpg: using RSA key 4AEE18F83AFDEB23B5690EEEBB952194", "pod/web-7d4b9c8f6d-x2k9q Running", "DE00 3704 0044 0532 0130 00",
		"Keep your backup codes in a safe place. Updated 2024.", "connect(password=pw, user=me)", "usage: login [--password PASSWORD]",
	} {
		content := fixtures.ExpandTemplate(template)
		if found := secrets.Find(text.Result{}, lasso.Coverage{}, content); len(found.Kinds) > 0 || found.Question != content {
			t.Errorf("%q holds %q, and became %q", content, found.Kinds, found.Question)
		}
	}
}

func TestFind_KeepsRestOfQuestion(t *testing.T) {
	found := secrets.Find(text.Result{}, lasso.Coverage{}, fixtures.ExpandTemplate("Is {token} or {card} still valid with password={password} today?"))
	if expected := "Is [removed] or [removed] still valid with password=[removed] today?"; found.Question != expected {
		t.Errorf("got %q, expected %q", found.Question, expected)
	}
	if expected := "an API token, a card number and a password"; found.Summary() != expected {
		t.Errorf("got %q, expected %q", found.Summary(), expected)
	}
}

func TestFind_KeepsLineAfterToken(t *testing.T) {
	for _, next := range []string{"42 return client", "$ make test", "export HOME=/home/me", "It works", "42 7 files changed"} {
		if got := secrets.Find(text.Result{}, lasso.Coverage{}, fixtures.ExpandTemplate("{token}\n")+next).Question; got != "[removed]\n"+next {
			t.Errorf("%q became %q", next, got)
		}
	}
}

func TestFind_BoxesExcludeNeighbors(t *testing.T) {
	box := func(x, y int) text.Box { return text.Box{Rectangle: image.Rect(x, y, x+80, y+10)} }
	result := text.Result{
		Blocks: []text.Block{{Lines: []text.Line{
			{Words: []text.Word{{Text: "Café", Box: box(0, 0)}}},
			{Words: []text.Word{{Text: "use", Box: box(0, 20)}, {Text: fixtures.ExpandTemplate("{token}"), Box: box(100, 20)}, {Text: "today", Box: box(200, 20)}}},
		}}},
		Codes: []text.Code{{Text: "https://example.org", Box: box(0, 40)}, {Text: "WIFI:S:Home;P:swordfish;;", Box: box(0, 60)}},
	}
	expected := []image.Rectangle{image.Rect(95, 19, 185, 31), box(0, 60).Rectangle}
	if got := secrets.Find(result, lasso.FullCoverage(image.Rect(0, 0, 300, 100)), "").Boxes; !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

// Repeated, each of these makes a candidate of every few bytes.
var newAdversarialText = []string{
	"sk-", "sk- 1 ", "sk-a1B2c3 ", "AKIA ", "password=", `password="abc `, "password: abc ", "token=abc ", "a://b:", "WIFI:;", "4111 ",
	"END PRIVATE KEY\n", "BEGIN PRIVATE KEY a1B2c3D4e5F6g7H8i9J0a1B2c3D4\n", "otpauth:/", "\xff\n", "a1B2c3D4e5F6 ", "curl ", "key ", "abandon ", "a1b2c-d3e4f ", "4111111111111111 ", "-----BEGIN X ", "x:$6$a1B2c3D4e5F6a1B2c3D4e5F6 ",
}

func repeat(content string, size int) string { return strings.Repeat(content, size/len(content)) }

func FuzzFind(f *testing.F) {
	for _, templates := range secretTemplates {
		for _, template := range templates {
			f.Add(markerRemover.Replace(fixtures.ExpandTemplate(template)))
		}
	}
	for _, content := range newAdversarialText {
		f.Add(repeat(content, 128))
	}
	f.Fuzz(expectConsistent)
}

func TestFind_LongAdversarialText(t *testing.T) {
	for _, content := range newAdversarialText {
		expectConsistent(t, repeat(content, 64<<10))
	}
}

func expectConsistent(t *testing.T, content string) {
	found := secrets.Find(text.Result{}, lasso.Coverage{}, content)
	if hasFindings := len(found.Kinds) > 0; hasFindings != (found.Question != content) && !strings.Contains(content, "[removed]") {
		t.Errorf("found %q, and the question became %.200q", found.Kinds, found.Question)
	}
	if utf8.ValidString(content) && !utf8.ValidString(found.Question) {
		t.Errorf("a character was cut in two: %.200q", found.Question)
	}
}

// BenchmarkFindAdversarial shows that a scan is linear: both sizes have the same MB/s.
func BenchmarkFindAdversarial(b *testing.B) {
	for _, unit := range newAdversarialText {
		for _, size := range []int{64 << 10, 256 << 10} {
			b.Run(fmt.Sprintf("%.16q/%d", unit, size), func(b *testing.B) {
				content := repeat(unit, size)
				b.SetBytes(int64(size))
				for b.Loop() {
					secrets.Find(text.Result{}, lasso.Coverage{}, content)
				}
			})
		}
	}
}

// newOCRResult lays out text in cells of 10 by 20 pixels.
func newOCRResult(content string) (result text.Result, whole lasso.Coverage) {
	for y, row := range strings.Split(content, "\n") {
		var line text.Line
		x := 0
		for word := range strings.SplitSeq(row, " ") {
			box := image.Rect(10*x, 20*y+2, 10*(x+len(word)), 20*y+18)
			line.Words = append(line.Words, text.Word{Text: word, Box: text.Box{Rectangle: box}})
			x += len(word) + 1
		}
		result.Blocks = append(result.Blocks, text.Block{Lines: []text.Line{line}})
	}
	return result, lasso.FullCoverage(image.Rect(0, 0, 4000, 4000))
}

func TestFind_NothingAfterErasing(t *testing.T) {
	for _, templates := range secretTemplates {
		for _, template := range templates {
			result, selected := newOCRResult(markerRemover.Replace(fixtures.ExpandTemplate(template)))
			found := secrets.Find(result, selected, "")
			again := secrets.Find(result, selected.Without(found.Boxes...), "")
			if len(found.Boxes) == 0 || len(again.Kinds) > 0 {
				t.Errorf("%q: found %q, and after erasing %q", template, found.Kinds, again.Kinds)
			}
		}
	}
}

func TestFind_RepeatedValue(t *testing.T) {
	result, selected := newOCRResult("DB_PASSWORD=swordfish\nnothing here\nlogin as swordfish")
	lastLine := selected.Without(image.Rect(0, 0, 4000, 40))
	found := secrets.Find(result, lastLine, "Is swordfish strong?")
	if len(found.Boxes) != 1 || !image.Rect(90, 42, 180, 58).In(found.Boxes[0]) || found.Question != "Is [removed] strong?" {
		t.Errorf("got %+v", found)
	}
}

func TestFind_RepeatedKeyWithoutSuffix(t *testing.T) {
	key := fixtures.ExpandTemplate("{hex:32}")
	for _, first := range []string{"GET /v1?api_key=%s&page=2", `{"token":"%s"}`, "<token>%s</token>", "API_KEY=%s\nDone"} {
		content := fmt.Sprintf(first, key) + "\nthe error says that " + key + " was rejected"
		if left := secrets.Find(text.Result{}, lasso.Coverage{}, content).Question; strings.Contains(left, key) {
			t.Errorf("%q became %q", content, left)
		}
	}
}

// BenchmarkFind is the wait under the session's lock, for a 4K screen of small print.
func BenchmarkFind(b *testing.B) {
	line := fixtures.ExpandTemplate("{date} INFO the {word} sent a key to {word}@example.org: request {uuid}, commit {hex:40}. ")
	result, selected := newOCRResult(strings.Repeat(line+line+line+"\n", 135))
	for b.Loop() {
		secrets.Find(result, selected, "")
	}
}
