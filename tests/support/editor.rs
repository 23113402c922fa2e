//! A minimal LSP client for the real binary.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value as Json, json};

use super::{Folder, TCC};

/// The text that each of the items has under `key`.
pub fn texts<'a>(items: &'a Json, key: &str) -> Vec<&'a str> {
    items.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap()).collect()
}

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    /// The file being edited.
    pub uri: String,
    /// Where the `‸` stood in the last text.
    pub cursor: Json,
    version: u64,
    /// What the server has sent of its own accord, and no one has waited for yet.
    pub unasked: VecDeque<Json>,
}

impl Editor {
    /// Starts a server for an editor with every capability, and opens `file`, empty.
    pub fn new(folder: &Folder, file: &str) -> Self {
        let mut editor = Self::uninitialized(folder, file);
        editor.initialize(Self::all_capabilities());
        editor.open("");
        editor
    }

    /// Starts a server on a file as it is saved, and returns its diagnostics too.
    pub fn on_saved(folder: &Folder, file: &str) -> (Self, Json) {
        let mut editor = Self::uninitialized(folder, file);
        editor.initialize(Self::all_capabilities());
        editor.open(&folder.read(file));
        let diagnostics = editor.diagnostics();
        (editor, diagnostics)
    }

    /// Those that the server asks about.
    pub fn all_capabilities() -> Json {
        let literals = json!({ "codeActionKind": { "valueSet": ["quickfix"] } });
        json!({
            "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } },
            "textDocument": {
                "codeAction": { "codeActionLiteralSupport": literals, "isPreferredSupport": true },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
                "hover": { "contentFormat": ["markdown", "plaintext"] },
                "publishDiagnostics": { "relatedInformation": true },
                "rename": { "prepareSupport": true },
            },
        })
    }

    pub fn uninitialized(folder: &Folder, file: &str) -> Self {
        let mut server = folder
            .command(TCC)
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let uri = format!("file://{}", folder.path(file).display());
        Self { server, output, uri, cursor: Json::Null, version: 0, unasked: VecDeque::new() }
    }

    /// Returns the server's capabilities.
    pub fn initialize(&mut self, capabilities: Json) -> Json {
        let mut response = self.request("initialize", json!({ "capabilities": capabilities }));
        self.notify("initialized", json!({}));
        response["result"]["capabilities"].take()
    }

    pub fn open(&mut self, text: &str) {
        let document =
            json!({ "uri": self.uri, "languageId": "tcc", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Opens another file, and leaves the last one open.
    pub fn switch_to(&mut self, folder: &Folder, file: &str, text: &str) -> &mut Self {
        self.uri = format!("file://{}", folder.path(file).display());
        self.version += 1;
        self.open(text);
        self
    }

    pub fn send(&mut self, body: &str) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn receive(&mut self) -> Json {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the server has ended");
        }
        let mut body =
            vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Json) -> Json {
        self.send(
            &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string(),
        );
        loop {
            match self.receive() {
                response if response["id"] == 1 => return response,
                other => self.unasked.push_back(other),
            }
        }
    }

    /// The params of the next message of the server's own whose params are `wanted`.
    pub fn wait_for(&mut self, wanted: impl Fn(&Json) -> bool) -> Json {
        loop {
            let mut message = self.unasked.pop_front().unwrap_or_else(|| self.receive());
            if wanted(&message["params"]) {
                return message["params"].take();
            }
        }
    }

    /// Replaces the buffer. A `‸` in the text marks the cursor.
    pub fn type_text(&mut self, text: &str) -> &mut Self {
        let before = text.split('‸').next().unwrap();
        self.cursor = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
        self.change(json!({ "text": text.replace('‸', "") }))
    }

    pub fn change(&mut self, change: Json) -> &mut Self {
        self.version += 1;
        self.notify("textDocument/didChange", json!({ "textDocument": { "uri": self.uri, "version": self.version }, "contentChanges": [change] }));
        self
    }

    /// The result of a request at the cursor, which must not fail.
    #[track_caller]
    pub fn ask(&mut self, feature: &str) -> Json {
        let range = json!({ "start": self.cursor, "end": self.cursor });
        let params = json!({
            "textDocument": { "uri": self.uri },
            "position": self.cursor,
            "range": range,
            "newName": "renamed",
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
            "options": { "tabSize": 2, "insertSpaces": true },
        });
        let mut response = self.request(&format!("textDocument/{feature}"), params);
        assert!(response.get("error").is_none(), "{response}");
        response["result"].take()
    }

    /// Carries out the quick fix of this title at the cursor, which must change the open file.
    #[track_caller]
    pub fn take_fix(&mut self, title: &str) -> &mut Self {
        let actions = self.ask("codeAction");
        let titles = texts(&actions, "title");
        let Some(position) = titles.iter().position(|&it| it == title) else {
            panic!("no {title:?} among {titles:?}");
        };
        let edits = actions[position]["edit"]["changes"][&self.uri].as_array().unwrap();
        for edit in edits.iter().rev() {
            self.change(json!({ "range": edit["range"], "text": edit["newText"] }));
        }
        self
    }

    /// The diagnostics for the last change.
    pub fn diagnostics(&mut self) -> Json {
        let (uri, version) = (self.uri.clone(), self.version);
        self.wait_for(|it| it["uri"] == uri && it["version"] == version)["diagnostics"].take()
    }

    pub fn shut_down(mut self) -> Option<i32> {
        self.request("shutdown", Json::Null);
        self.notify("exit", Json::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().ok();
    }
}
