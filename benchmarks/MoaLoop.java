import com.yahoo.labs.samoa.instances.Instance;
import java.util.ArrayList;
import java.util.List;
import moa.classifiers.Classifier;
import moa.core.Utils;
import moa.options.ClassOption;
import moa.streams.ArffFileStream;

/**
 * Test-then-train over rows held in memory. Arguments: an ARFF file, a learner with its options,
 * and for how many seconds to repeat the run. Prints each run's accuracy and seconds on a line.
 */
public class MoaLoop {
    public static void main(String[] args) throws Exception {
        ArffFileStream stream = new ArffFileStream(args[0], -1);
        List<Instance> rows = new ArrayList<>();
        while (stream.hasMoreInstances()) {
            rows.add(stream.nextInstance().getData());
        }
        for (double spent = 0; spent < Double.parseDouble(args[2]); ) {
            Classifier learner =
                    (Classifier) ClassOption.cliStringToObject(args[1], Classifier.class, null);
            learner.setModelContext(stream.getHeader());
            learner.prepareForUse();
            int right = 0;
            long start = System.nanoTime();
            for (Instance row : rows) {
                if (Utils.maxIndex(learner.getVotesForInstance(row)) == (int) row.classValue()) {
                    right++;
                }
                learner.trainOnInstance(row);
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            spent += seconds;
            System.out.println((double) right / rows.size() + " " + seconds);
        }
    }
}
