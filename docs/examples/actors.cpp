// Ten thousand bank accounts, each with a loop of its own on one pool. A loop runs one task at a
// time, so a balance needs no lock, and different accounts run in parallel.

#include <cstddef>
#include <deque>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>
#include <weft/weft.hpp>

namespace {

constexpr std::size_t kAccounts = 10'000;
constexpr std::size_t kTransfersEach = 10;

class Account {
 public:
  explicit Account(const weft::Pool& pool) : loop_(pool) {}

  // Each of these starts a task on the account's loop, and may be called from anywhere.

  weft::Task<> deposit(long amount) {
    return loop_.create_task([this, amount]() -> weft::Coro<> {
      balance_ += amount;
      co_return;
    });
  }

  weft::Task<> pay(Account& payee, long amount) {
    return loop_.create_task([this, &payee, amount]() -> weft::Coro<> {
      if (balance_ < amount) co_return;
      balance_ -= amount;
      co_await payee.deposit(amount);  // Meanwhile this account serves others.
    });
  }

  weft::Task<long> balance() {
    return loop_.create_task([this]() -> weft::Coro<long> { co_return balance_; });
  }

 private:
  long balance_ = 100;
  weft::Loop loop_;  // Last, so that its tasks end before the balance does.
};

weft::Coro<long> trade(std::deque<Account>& accounts) {
  std::minstd_rand random(std::random_device{}());
  std::vector<weft::Task<>> transfers;
  for (Account& payer : accounts) {
    for (std::size_t i = 0; i < kTransfersEach; ++i) {
      transfers.push_back(payer.pay(accounts[random() % accounts.size()], 25));
    }
  }
  co_await weft::gather(transfers);

  std::vector<weft::Task<long>> queries;
  queries.reserve(accounts.size());
  for (Account& account : accounts) queries.push_back(account.balance());
  const std::vector<long> balances = co_await weft::gather(queries);
  co_return std::reduce(balances.begin(), balances.end());
}

}  // namespace

int main() {
  const weft::Pool pool;
  std::deque<Account> accounts;
  for (std::size_t i = 0; i < kAccounts; ++i) accounts.emplace_back(pool);

  const long total = pool.run(trade(accounts));
  std::cout << kAccounts << " accounts hold " << total << " after " << kAccounts * kTransfersEach
            << " transfers\n";
}
