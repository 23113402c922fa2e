//! The language server. Only this module knows the protocol.
//!
//! It compiles a whole project again when the editor falls quiet after a change, which is fast
//! enough to need no finer caching than not parsing unchanged declarations. What must work in broken text
//! (completion, and telling what is under the cursor) reads tokens instead of the tree.

mod completion;
mod cursor;
mod diagnostics;
mod hover;
mod navigation;
mod protocol;
mod session;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Request, Response};
use serde_json::{Value as Json, json};

use self::session::Session;
use crate::workspace::Failure;

/// After a change, a request that is about to arrive gets this long to go first.
const QUIET: Duration = Duration::from_millis(3);

/// Serves until the editor says `exit` or goes away. Returns whether it asked to shut down first.
pub fn serve() -> Result<bool, Failure> {
    let inbox = listen();
    let mut session = Session::default();
    let mut is_shut_down = false;
    loop {
        let received = if session.has_work() {
            inbox.recv_timeout(QUIET)
        } else {
            inbox.recv().map_err(RecvTimeoutError::from)
        };
        // A fault in one message must not cost the user the server.
        let outgoing = match received {
            Err(RecvTimeoutError::Disconnected) => return Ok(is_shut_down),
            Err(RecvTimeoutError::Timeout) => guarded(|| session.publish()).unwrap_or_default(),
            Ok(Message::Notification(notification)) if notification.method == "exit" => {
                return Ok(is_shut_down);
            }
            Ok(Message::Notification(notification)) => {
                guarded(|| session.notice(&notification.method, &notification.params));
                Vec::new()
            }
            Ok(Message::Request(request)) => {
                let answer = guarded(|| answer(&mut session, &request, &mut is_shut_down));
                vec![Message::Response(
                    match answer.unwrap_or(Err((
                        ErrorCode::InternalError,
                        "tcc failed on this request".into(),
                    ))) {
                        Ok(result) => Response::new_ok(request.id, result),
                        Err((code, message)) => Response::new_err(request.id, code as i32, message),
                    },
                )]
            }
            Ok(Message::Response(_)) => Vec::new(),
        };
        if outgoing.iter().try_for_each(|message| message.write(&mut io::stdout().lock())).is_err()
        {
            return Ok(is_shut_down);
        }
    }
}

fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Reads messages on a thread of its own, passing over any that are malformed.
fn listen() -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            match Message::read(&mut input) {
                Ok(Some(message)) => drop(sender.send(message)),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {}
                Ok(None) | Err(_) => return,
            }
        }
    });
    receiver
}

type Answer = Result<Json, (ErrorCode, String)>;

fn answer(session: &mut Session, request: &Request, is_shut_down: &mut bool) -> Answer {
    let params = &request.params;
    let feature: fn(&session::Open, &Json) -> Answer = match request.method.as_str() {
        _ if *is_shut_down => {
            return Err((ErrorCode::InvalidRequest, "the server has been shut down".into()));
        }
        "initialize" => return Ok(capabilities()),
        "shutdown" => {
            *is_shut_down = true;
            return Ok(Json::Null);
        }
        "textDocument/completion" => {
            return session
                .open(params, false)
                .map_or(Ok(json!([])), |open| Ok(completion::complete(&open, params)));
        }
        "textDocument/hover" => |open, params| Ok(hover::hover(open, params)),
        "textDocument/codeAction" => |open, params| Ok(diagnostics::code_actions(open, params)),
        "textDocument/definition" => |open, params| Ok(navigation::definition(open, params)),
        "textDocument/references" => |open, params| Ok(navigation::references(open, params)),
        "textDocument/prepareRename" => |open, params| Ok(navigation::prepare_rename(open, params)),
        "textDocument/rename" => |open, params| {
            navigation::rename(open, params).map_err(|why| (ErrorCode::RequestFailed, why))
        },
        "textDocument/documentSymbol" => |open, _| Ok(navigation::symbols(open)),
        "textDocument/formatting" => |open, _| Ok(navigation::formatting(open)),
        other => return Err((ErrorCode::MethodNotFound, format!("tcc does not serve {other}"))),
    };
    session.open(params, true).map_or(Ok(Json::Null), |open| feature(&open, params))
}

fn capabilities() -> Json {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "tcc", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "completionProvider": { "triggerCharacters": [".", "\""] },
            "hoverProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
        },
    })
}
