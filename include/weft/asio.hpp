#pragma once

// Awaiting Boost.Asio's operations. Not part of weft.hpp.

// clang-format off: Boost 1.81 uses std::exchange without including this.
#include <utility>
// clang-format on

#include <boost/asio/async_result.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/execution/blocking.hpp>
#include <boost/system/error_code.hpp>
#include <exception>
#include <memory>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <weft/detail/io/mailbox.hpp>
#include <weft/propagate.hpp>

namespace weft {

struct UseWeft {};

/// A completion token that makes an Asio operation a `Coro`:
///
///     std::size_t size = co_await socket.async_read_some(buffer, weft::use_weft);
///
/// Some thread must run the `io_context`. The operation starts when awaited, and all its steps run
/// inside the awaiting task. It gives nothing, its one result, or a tuple.
///
/// Cancellation: cancels the operation and waits for it. One that succeeds all the same gives its
/// result, and the cancel is raised at the next suspension.
/// Throws: std::system_error for a leading `error_code`, or if Asio drops the operation; a leading
/// `exception_ptr`. `boost::asio::as_tuple(use_weft)` gives these as values.
inline constexpr UseWeft use_weft;

namespace detail {

inline Failure asio_failure(const boost::system::error_code& code) {
  return code ? Failure::of(std::system_error(code)) : Failure();
}
inline Failure asio_failure(std::exception_ptr exception) { return Failure(std::move(exception)); }

template <class T>
concept AsioError =
    std::is_same_v<T, boost::system::error_code> || std::is_same_v<T, std::exception_ptr>;

/// Turns a completion handler's arguments into a result.
template <class... Args>
struct AsioResult {
  using Value =
      typename std::conditional_t<(sizeof...(Args) > 1), std::type_identity<std::tuple<Args...>>,
                                  std::tuple_element<0, std::tuple<Args..., void>>>::type;

  static void store(Slot<Value>& slot, Args... args) { slot.emplace(std::move(args)...); }
};

template <AsioError Error, class... Args>
struct AsioResult<Error, Args...> {
  using Value = typename AsioResult<Args...>::Value;

  static void store(Slot<Value>& slot, Error error, Args... args) {
    slot.failure = asio_failure(std::move(error));
    if (!slot.failure) AsioResult<Args...>::store(slot, std::move(args)...);
  }
};

/// The executor of a handler, and so of each step of a composed operation.
class AsioStepExecutor {
 public:
  explicit AsioStepExecutor(std::shared_ptr<Mailbox> mailbox) noexcept
      : mailbox_(std::move(mailbox)) {}

  static constexpr auto query(boost::asio::execution::blocking_t /*property*/) noexcept {
    return boost::asio::execution::blocking_t::never;
  }

  template <class F>
  void execute(F step) const {
    mailbox_->post(std::move(step));
  }

  friend bool operator==(const AsioStepExecutor&, const AsioStepExecutor&) noexcept = default;

 private:
  std::shared_ptr<Mailbox> mailbox_;
};

template <class Value>
struct AsioCall final : Mailbox {
  void cancel() override { signal.emit(boost::asio::cancellation_type::all); }

  boost::asio::cancellation_signal signal;
  Slot<Value> result;
};

template <class... Args>
class AsioHandler {
  using Result = AsioResult<Args...>;
  using Call = AsioCall<typename Result::Value>;

 public:
  using executor_type = AsioStepExecutor;
  using cancellation_slot_type = boost::asio::cancellation_slot;

  explicit AsioHandler(std::shared_ptr<Call> call) noexcept : call_(std::move(call)) {}
  AsioHandler(AsioHandler&& other) noexcept
      // NOLINTNEXTLINE(performance-move-constructor-init): both keep the call.
      : call_(other.call_), owed_(std::exchange(other.owed_, false)) {}

  /// Asio destroys the handlers of an `io_context` that is destroyed, and calls none.
  ~AsioHandler() {
    if (!owed_) return;
    call_->result.failure = Failure::of(std::system_error(
        std::make_error_code(std::errc::operation_canceled), "weft: Asio dropped the operation"));
    call_->finish(false);
  }

  void operator()(Args... args) {
    Result::store(call_->result, std::move(args)...);
    owed_ = false;
    call_->finish(!call_->result.failure);
  }

  [[nodiscard]] executor_type get_executor() const noexcept { return executor_type(call_); }
  [[nodiscard]] cancellation_slot_type get_cancellation_slot() const noexcept {
    return call_->signal.slot();
  }

 private:
  std::shared_ptr<Call> call_;  // Kept by a move, after which Asio may still ask for the executor.
  bool owed_ = true;
};

}  // namespace detail
}  // namespace weft

template <class R, class... Args>
class boost::asio::async_result<weft::UseWeft, R(Args...)> {
  using Value = typename weft::detail::AsioResult<std::decay_t<Args>...>::Value;

 public:
  using return_type = weft::Coro<Value>;

  template <class Initiation, class... Inputs>
  static return_type initiate(Initiation initiation, weft::UseWeft /*token*/, Inputs... inputs) {
    const auto call = std::make_shared<weft::detail::AsioCall<Value>>();
    call->post([&] {
      std::move(initiation)(weft::detail::AsioHandler<std::decay_t<Args>...>(call),
                            std::move(inputs)...);
    });
    co_await weft::propagate(call->serve());
    co_await weft::detail::fail(std::move(call->result.failure));
    co_return call->result.take();
  }
};
