//! A minimal LSP client for the real binary.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value as Json, json};

use super::{Folder, TCC};

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    /// The file being edited.
    pub uri: String,
    /// Where the `‸` stood in the last text.
    pub cursor: Json,
    version: u64,
}

impl Editor {
    /// Starts a server and opens `file`, empty.
    pub fn new(folder: &Folder, file: &str) -> Self {
        let mut server = folder
            .command(TCC)
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let uri = format!("file://{}", folder.path(file).display());
        let mut editor = Self { server, output, uri, cursor: Json::Null, version: 0 };
        editor.request("initialize", json!({ "capabilities": {} }));
        editor.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": editor.uri, "version": 0, "text": "" } }),
        );
        editor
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
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == 1).unwrap()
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
        let params = json!({ "textDocument": { "uri": self.uri }, "position": self.cursor, "range": range, "newName": "renamed" });
        let mut response = self.request(&format!("textDocument/{feature}"), params);
        assert!(response.get("error").is_none(), "{response}");
        response["result"].take()
    }

    /// The diagnostics for the last change.
    pub fn diagnostics(&mut self) -> Json {
        let version = self.version;
        std::iter::repeat_with(|| self.receive())
            .find(|message| message["params"]["version"] == version)
            .unwrap()["params"]["diagnostics"]
            .take()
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
