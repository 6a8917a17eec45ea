// The built-in package (IEEE 1800-2017 annex G). The system functions that begin with `$std` exist only here.
package std;
  class process;
    typedef enum { FINISHED, RUNNING, WAITING, SUSPENDED, KILLED } state;
    local longint thread;
    // The simulator changes this when the thread ends.
    local int outcome = RUNNING;

    local function new();
    endfunction

    static function process self();
      $std_thread_object(self);
      if (self == null) begin
        // To ask for the object must not disturb the thread's random numbers.
        longint random = $std_random_state($std_thread);
        self = new;
        self.thread = $std_thread;
        $std_adopt(self, self.outcome);
        $std_set_random_state(self.thread, random);
      end
    endfunction

    function bit has_ended();
      return outcome != RUNNING;
    endfunction

    function state status();
      int live = $std_thread_state(thread);
      return state'(has_ended() ? outcome : live);
    endfunction

    function void kill();
      $std_kill(thread);
    endfunction

    task await();
      wait (outcome != RUNNING);
    endtask

    task suspend();
      $std_suspend(thread);
      if (thread == $std_thread) #0;
    endtask

    function void resume();
      $std_resume(thread);
    endfunction

    function void srandom(int seed);
      $std_set_random_state(thread, unsigned'(seed));
    endfunction

    function string get_randstate();
      return $sformatf("%h", $std_random_state(thread));
    endfunction

    function void set_randstate(string saved);
      $std_set_random_state(thread, $std_parse_state(saved));
    endfunction
  endclass

  class semaphore;
    local int keys;
    // They are served in this order.
    local process waiters[$];

    function new(int keyCount = 0);
      keys = keyCount;
    endfunction

    function void put(int keyCount = 1);
      keys += keyCount;
    endfunction

    task get(int keyCount = 1);
      process self;
      forget_killed();
      if (waiters.size() != 0 || keys < keyCount) begin
        self = process::self();
        waiters.push_back(self);
        while (waiters[0] != self) begin
          process first = waiters[0];
          wait (waiters[0] != first || first.has_ended());
          forget_killed();
        end
        wait (keys >= keyCount);
        waiters.delete(0);
      end
      keys -= keyCount;
    endtask

    function int try_get(int keyCount = 1);
      if (keys < keyCount) return 0;
      keys -= keyCount;
      return 1;
    endfunction

    local function void forget_killed();
      while (waiters.size() != 0 && waiters[0].has_ended()) waiters.delete(0);
    endfunction
  endclass

  class mailbox #(type T = type($std_message));
    local T messages[$];
    local int limit;

    function new(int bound = 0);
      limit = bound;
    endfunction

    function int num();
      return messages.size();
    endfunction

    task put(T message);
      wait (limit <= 0 || messages.size() < limit);
      messages.push_back(message);
    endtask

    function int try_put(T message);
      if (limit > 0 && messages.size() >= limit) return 0;
      messages.push_back(message);
      return 1;
    endfunction

    task get(output T message);
      wait (messages.size() != 0);
      message = messages.pop_front();
    endtask

    function int try_get(inout T message);
      if (messages.size() == 0) return 0;
      message = messages.pop_front();
      return 1;
    endfunction

    task peek(output T message);
      wait (messages.size() != 0);
      message = messages[0];
    endtask

    function int try_peek(inout T message);
      if (messages.size() == 0) return 0;
      message = messages[0];
      return 1;
    endfunction
  endclass
endpackage
