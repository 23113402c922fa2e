//! The stages of the protocol, and what a message does in each.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use gen_lsp_types::{InitializeParams, LspNotificationMethod, LspRequestMethod};
use lsp_server::{ErrorCode, Message, Request, Response};
use serde_json::Value as Json;

use super::capabilities::Client;
use super::requests::{self, Answer, refusal};
use super::session::Session;

#[derive(Default)]
pub enum Server {
    #[default]
    Uninitialized,
    Running(Box<Session>),
    ShutDown,
}

impl Server {
    pub fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = guarded(|| self.answer(method.as_str().into(), params));
        let failed = || Err(refusal(ErrorCode::InternalError, "tcc failed on this request"));
        Response { id, response_result: answer.unwrap_or_else(failed) }
    }

    fn answer(&mut self, method: LspRequestMethod, params: Json) -> Answer {
        match (&mut *self, method) {
            (Self::Uninitialized, LspRequestMethod::Initialize) => {
                requests::typed(params, |params: InitializeParams| {
                    let client = Client::new(params.capabilities);
                    *self = Self::Running(Session::new(client).into());
                    Ok(client.offer())
                })
            }
            (Self::Uninitialized, _) => {
                Err(refusal(ErrorCode::ServerNotInitialized, "send `initialize` first"))
            }
            (Self::Running(_), LspRequestMethod::Initialize) => {
                Err(refusal(ErrorCode::InvalidRequest, "the server is initialized already"))
            }
            (Self::Running(_), LspRequestMethod::Shutdown) => {
                *self = Self::ShutDown;
                Ok(Json::Null)
            }
            (Self::Running(session), method) => requests::answer(session, method, params),
            (Self::ShutDown, _) => {
                Err(refusal(ErrorCode::InvalidRequest, "the server has been shut down"))
            }
        }
    }

    /// A notification has no answer, so one that is malformed or untimely is dropped.
    pub fn notice(&mut self, method: LspNotificationMethod, params: Json) -> Option<Message> {
        let Self::Running(session) = self else { return None };
        if method == LspNotificationMethod::Initialized {
            return session.client.registration().map(Message::from);
        }
        guarded(|| session.notice(method, params));
        None
    }

    /// How long the editor must be quiet before [`Self::work`] is due. `None` if there is none.
    pub fn time_to_work(&self) -> Option<Duration> {
        let Self::Running(session) = self else { return None };
        session.time_to_work()
    }

    /// Does what has waited for the editor to fall quiet.
    pub fn work(&mut self) -> Vec<Message> {
        let Self::Running(session) = self else { return Vec::new() };
        guarded(|| session.publish()).unwrap_or_default()
    }
}

/// A fault in one message must not cost the user the server.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
